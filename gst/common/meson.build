plugin_sources += files(
  'device.c',
  'caps.c',
  'converter.c',
  'filter.c',
  'fixate.c',
  'param-specs.c',
  'selection.c',
)
