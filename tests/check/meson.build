subdir('support')
subdir('reference')

test_env = environment({
  'GST_PLUGIN_PATH': meson.project_build_root() / 'gst',
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
})
# The stock plugin scanner cannot load a sanitized plugin.
if get_option('b_sanitize') != 'none'
  test_env.set('GST_REGISTRY_FORK', 'no')
endif

# Sub-folders add a suite with test(NAME, EXECUTABLE, kwargs: test_options).
test_options = {
  'env': test_env,
  'protocol': 'tap',
  'timeout': 1800,
  'depends': gstgpu_plugin,
}

test('self-check', executable('test-self-check', 'self-check.c', dependencies: test_support_dep),
  kwargs: test_options)

subdir('batch')
subdir('draw')
subdir('library')
subdir('faults')
subdir('transform')
subdir('warp')
# After the folders whose references it uses.
subdir('chains')
