# Suites that paint objects, send them through elements, mask them, and look for what is left.
marker_args = gst_analytics_dep.found() ? ['-DHAVE_GST_ANALYTICS'] : []
marker_dep = declare_dependency(
  link_with: static_library('testmarker', 'marker.c', c_args: marker_args,
    dependencies: [test_support_dep, gst_analytics_dep, gstgpu_dep]),
  dependencies: [test_support_dep, gst_analytics_dep, gstgpu_dep], compile_args: marker_args)

foreach name : ['chains', 'objects', 'orientation']
  test('mask-' + name, executable('test-mask-' + name, name + '.c',
    dependencies: [marker_dep, scene_dep]), kwargs: test_options)
endforeach
