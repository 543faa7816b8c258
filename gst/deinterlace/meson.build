plugin_sources += files('gpudeinterlace.c', 'progressive-caps.c', 'window.c')
elements += 'gpudeinterlace'
