plugin_sources += files('frame-count.c', 'gpuobjectreader.c', 'gpuobjectwriter.c', 'object-file.c')
elements += ['gpuobjectreader', 'gpuobjectwriter']
