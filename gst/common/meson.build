plugin_sources += files(
  'caps.c',
  'converter.c',
  'crop-meta.c',
  'device-properties.c',
  'device.c',
  'filter.c',
  'fixate.c',
  'param-specs.c',
  'properties.c',
  'reporter.c',
  'selection.c',
)
