library_sources += files('debug.c', 'error.c', 'file.c')
