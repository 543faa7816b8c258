library_sources += files('blend.c', 'composer.c', 'layer.c', 'scene.c')
programs += ['blend']
