plugin_sources += files('batch-settings.c', 'gpubatch.c', 'packer.c', 'pad.c', 'timeline.c')
elements += ['gpubatch']
