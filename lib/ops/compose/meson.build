library_sources += files('blend.c', 'compositor.c', 'layer.c', 'scene.c')
programs += ['blend']
