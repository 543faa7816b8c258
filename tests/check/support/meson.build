support_deps = [gst_dep, gst_base_dep, gst_video_dep, gst_app_dep, gst_check_dep, libm]

# The tests' own loops over pixels would take most of the time under ThreadSanitizer.
pixel_loop_args = get_option('b_sanitize').contains('thread') ? ['-fno-sanitize=thread'] : []

test_support = static_library('testsupport',
  'buffer.c', 'compare.c', 'feed.c', 'file.c', 'format.c', 'h264.c', 'image.c', 'log.c',
  'pipeline.c', 'rig.c', 'runner.c',
  c_args: pixel_loop_args, dependencies: support_deps)

test_support_dep = declare_dependency(link_with: test_support,
  include_directories: include_directories('..'), dependencies: support_deps)
