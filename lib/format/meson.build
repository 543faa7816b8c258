library_sources += files('format.c', 'image-info.c', 'number-type.c', 'overlay.c',
  'tensor.c', 'tensor-info.c')
