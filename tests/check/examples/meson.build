if have_introspection and have_dlpack
  test('examples-live', gi_python, args: [files('test_live.py'), make_models], env: bare_env,
    suite: 'unsanitized', protocol: 'tap', timeout: 1800, depends: [gstgpu_plugin, gstgpu_gir])
endif
