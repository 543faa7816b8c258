library_sources += files('color.c', 'demosaic.c', 'fill.c', 'sampling.c', 'tone.c')
programs += ['demosaic', 'fill']

subdir('draw')
subdir('transform')
subdir('warp')
