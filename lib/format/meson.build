library_sources += files('format.c', 'image-info.c', 'tensor.c')
