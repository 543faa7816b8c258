# Suites of the module's reader and writer. Those of its tensors are in ../batch.
if not (have_introspection and have_dlpack)
  subdir_done()
endif

module_env = python_env
module_env.append('PYTHONPATH', meson.current_source_dir() / '../docs',
  meson.current_source_dir() / '../batch')
module_env.set('GST_GPU_TEST_CLIPS', meson.current_build_dir() / 'clips')

foreach name : ['cuts', 'frames', 'loader', 'ray', 'reader', 'samples', 'snippets', 'writer']
  test('python-' + name, gi_python, args: files('test_' + name + '.py'), env: module_env,
    suite: 'unsanitized', protocol: 'tap', timeout: 1800,
    depends: [gstgpu_plugin, gstgpu_gir, python_library])
endforeach
