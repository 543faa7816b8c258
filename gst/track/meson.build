plugin_sources += files('gputrack.c')
elements += ['gputrack']
