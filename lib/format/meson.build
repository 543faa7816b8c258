library_sources += files('color-space.c', 'format.c', 'image-info.c', 'number-type.c', 'overlay.c',
  'tensor.c', 'tensor-info.c', 'video-formats.c')
