subdir('support')
subdir('reference')

test_env = environment({
  'GST_PLUGIN_PATH': meson.project_build_root() / 'gst',
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
})
subdir('sanitizers')

# Sub-folders add a suite with test(NAME, EXECUTABLE, kwargs: test_options). CI runs those with
# `suite: 'threaded'` under ThreadSanitizer too, and those with `suite: 'unsanitized'` in a plain
# build against the GStreamer that it otherwise tests with sanitizers.
test_options = {
  'env': test_env,
  'protocol': 'tap',
  'timeout': 1800,
  'depends': [gstgpu_plugin, pocl_new],
}

# For scripts in other folders that print TAP with docs/manual.py.
script_env = test_env
script_env.prepend('PYTHONPATH', meson.current_source_dir() / 'docs')

# For scripts that need the gst-launch-1.0 of the plugin's own GStreamer, which has no sanitizer.
own_launcher = find_program(gst_dep.get_variable('prefix') / 'bin/gst-launch-1.0', required: false)
can_launch = own_launcher.found() and get_option('b_sanitize') == 'none'
launcher_argument = can_launch ? [own_launcher.full_path()] : []

test('self-check', executable('test-self-check', 'self-check.c', dependencies: test_support_dep),
  kwargs: test_options)

# The programs that devices/ runs again, by their tests' names.
suites = {}

# Before the folders that need the first's fixture, and the second's models.
subdir('library')
subdir('model')
subdir('abi')
subdir('batch')
subdir('colormap')
subdir('deinterlace')
subdir('docs')
subdir('draw')
subdir('layers')
subdir('masks')
subdir('faults')
subdir('objects')
subdir('track')
subdir('python')
subdir('transform')
subdir('warp')
# After the folders whose references it uses.
subdir('chains')
subdir('color')
subdir('compositor')
subdir('examples')
subdir('properties')
subdir('devices')
