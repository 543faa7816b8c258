test('track', executable('test-track', 'element.c', dependencies: marker_dep), kwargs: test_options)

if have_introspection and have_dlpack
  test('python-track', gi_python, args: files('test_tracker.py'), env: bare_env, protocol: 'tap',
    timeout: 1800, depends: gstgpu_gir)
endif
