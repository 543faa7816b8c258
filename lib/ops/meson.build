library_sources += files('color.c', 'demosaic.c', 'fill.c', 'packing.c', 'sampling.c', 'tone.c')
programs += ['demosaic', 'fill', 'packing']

subdir('colormap')
subdir('compose')
subdir('deinterlace')
subdir('draw')
subdir('transform')
subdir('warp')
