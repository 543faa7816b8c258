gst_check_dep = dependency('gstreamer-check-1.0', version: gst_required, include_type: 'system',
  required: get_option('tests'))
gst_app_dep = dependency('gstreamer-app-1.0', version: gst_required, include_type: 'system',
  required: get_option('tests'))
gst_controller_dep = dependency('gstreamer-controller-1.0', version: gst_required,
  include_type: 'system', required: get_option('tests'))
if not (gst_check_dep.found() and gst_app_dep.found() and gst_controller_dep.found())
  subdir_done()
endif

subdir('check')
subdir('bench')
subdir('fuzz')
subdir('soak')
