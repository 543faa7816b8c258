plugin_sources += files('keeper.c', 'orientation.c', 'transform-element.c', 'settings.c', 'tensor-caps.c')
plugin_sources += files('unfit.c')
plugin_sources += files('gpuconvert.c', 'gpudenormalize.c', 'gpunormalize.c', 'gpuresize.c')
elements += ['gpuconvert', 'gpudenormalize', 'gpunormalize', 'gpuresize']
