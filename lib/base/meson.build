library_sources += files('debug.c', 'error.c', 'gather.c', 'file.c', 'json.c')
