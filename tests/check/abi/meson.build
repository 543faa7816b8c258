# The promise to programs and pipelines that were written against the last release.
release_args = [gstgpu, gstgpu_plugin,
  executable('describe-registry', 'describe-registry.c', dependencies: [gst_dep, gmodule_dep]),
  executable('compare-registry', 'compare-registry.c', dependencies: gst_dep),
  '--gstreamer', gst_dep.version(),
  '--include', meson.project_source_root() / 'lib/include',
  '--include', meson.project_build_root() / 'lib/include',
  gst_cuda_dep.found() ? '--cuda-memory' : []]

test('abi', find_program('python3'), args: ['-B', files('test_release.py'), release_args],
  suite: 'library', kwargs: test_options + {'env': script_env})

run_target('renew-release', command: [find_program('python3'), '-B', files('renew.py'), release_args])

# Applications are compiled without the sanitizers that such a library would need.
if get_option('b_sanitize') == 'none'
  test('old-examples', files('check-old-examples.sh'), suite: ['library', 'unsanitized'],
    args: [meson.project_build_root(), opencl_dep.found().to_string(),
      have_introspection ? gi_python.full_path() : []],
    kwargs: test_options + {'depends': [gstgpu_plugin, have_introspection ? gstgpu_gir : []]})
endif
