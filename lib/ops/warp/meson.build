# The file reader needs nothing else of the library but its errors, so a fuzzer can build it.
calibration_sources = files('calibration.c', 'calibration-values.c', 'document.c',
  'document-json.c', 'document-xml.c', 'document-yaml.c', 'lens.c')
calibration_deps = [
  dependency('json-glib-1.0', include_type: 'system'),
  dependency('yaml-0.1', include_type: 'system'),
]

library_sources += calibration_sources + files('mapping.c', 'plan.c', 'warp.c')
library_deps += calibration_deps
programs += ['warp-general', 'warp-tuned']
