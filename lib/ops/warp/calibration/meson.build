# The file reader needs nothing else of the library but base and lenses, so a fuzzer can build it.
calibration_sources = files('calibration.c', 'document.c', 'document-colmap.c', 'document-ini.c',
  'document-json.c', 'document-xml.c', 'document-yaml.c', 'intrinsics.c', 'keys.c', 'leftovers.c',
  'outline.c', 'reading.c', 'rectification.c', 'values.c')
calibration_deps = [
  dependency('json-glib-1.0', include_type: 'system'),
  dependency('yaml-0.1', include_type: 'system'),
]

library_sources += calibration_sources
library_deps += calibration_deps
