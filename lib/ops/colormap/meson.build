library_sources += files('colorizer.c', 'colors.c')
programs += 'colormap'
