# Each folder adds to these.
plugin_sources = files('plugin.c')
plugin_deps = [gstgpu_dep, gst_base_dep, libm]
elements = []

subdir('common')
subdir('transform')
subdir('batch')
subdir('compositor')
subdir('draw')
subdir('warp')
subdir('deinterlace')
subdir('colormap')
subdir('objects')
subdir('track')
subdir('model')

config.set('FOR_EACH_ELEMENT(F)', 'F (' + ') F ('.join(elements) + ')')

gstgpu_plugin = shared_module('gstgpu', plugin_sources,
  include_directories: root_includes,
  dependencies: plugin_deps,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir,
  install_tag: 'runtime',
  install_rpath: install_rpath)
