plugin_sources += files('gpucompositor.c', 'output-caps.c', 'pad.c', 'screen.c', 'wall-time.c')
elements += ['gpucompositor']
