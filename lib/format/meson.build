library_sources += files('format.c', 'image-info.c', 'overlay.c', 'tensor.c')
