foreach name : ['bad-files', 'edits', 'files', 'shapes']
  test('object-' + name, executable('test-object-' + name, name + '.c',
      c_args: '-DSAMPLES="@0@"'.format(meson.project_source_root() / 'tests/fuzz/objects'),
      dependencies: marker_dep),
    kwargs: test_options)
endforeach

if have_introspection and have_dlpack
  test('python-objects', gi_python, args: files('test_objects.py'), env: bare_env, protocol: 'tap',
    timeout: 1800, depends: gstgpu_gir)
endif
