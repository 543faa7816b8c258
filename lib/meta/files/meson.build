object_file_sources = files('index.c', 'json-read.c', 'json-skim.c', 'json-write.c', 'mot.c',
  'reader.c', 'records.c', 'writer.c')
object_file_deps = [dependency('json-glib-1.0', include_type: 'system')]

library_sources += object_file_sources
library_deps += object_file_deps
