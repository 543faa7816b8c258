plugin_sources += files('gpucolormap.c')
elements += 'gpucolormap'
