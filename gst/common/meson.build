plugin_sources += files(
  'binding.c',
  'caps.c',
  'converter.c',
  'filter.c',
  'fixate.c',
  'properties.c',
  'selection.c',
)
