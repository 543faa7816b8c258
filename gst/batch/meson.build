plugin_sources += files('backlog.c', 'batch-settings.c', 'gpubatch.c', 'packer.c', 'pad.c',
  'rate.c', 'timeline.c')
elements += ['gpubatch']
