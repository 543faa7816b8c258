test_reference = static_library('testreference',
  'colormap.c', 'compose.c', 'denormalize.c', 'fields.c',
  'bayer.c', 'color.c', 'filter.c', 'geometry.c', 'light.c', 'transform.c',
  c_args: pixel_loop_args, dependencies: test_support_dep)
test_support_dep = declare_dependency(link_with: test_reference, dependencies: test_support_dep)

# The distribution's Python is the likeliest to have NumPy, Pillow and OpenCV.
cross_check_python = find_program('/usr/bin/python3', 'python3')
cross_check_args = [files('cross_check.py')]
if get_option('b_sanitize') == 'none'
  cross_check_args += shared_module('referencebridge', 'bridge.c', dependencies: test_support_dep)
endif
test('reference', cross_check_python, args: cross_check_args, protocol: 'tap', timeout: 600)
