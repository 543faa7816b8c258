# What holds for the properties of every element.
properties_suite = executable('test-properties', 'properties.c',
  dependencies: [batcher_dep, draw_reference_dep, gst_controller_dep, scene_dep, warp_case_dep])
test('properties', properties_suite, kwargs: test_options)
