plugin_sources += files('model-element.c', 'observer.c', 'observer-pads.c', 'pending.c')
plugin_sources += files('gpuclassify.c', 'gpudetect.c', 'gpuinfer.c')
elements += ['gpuclassify', 'gpudetect', 'gpuinfer']
