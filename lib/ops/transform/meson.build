library_sources += files(
  'conversion.c',
  'filter.c',
  'job.c',
  'options.c',
  'placement.c',
  'plan.c',
  'serial-inputs.c',
  'serial-outputs.c',
  'serial.c',
  'shortcuts.c',
  'source.c',
  'tasks.c',
  'tiles.c',
  'transform.c',
)
programs += ['transform-420', 'transform-general', 'transform-serial', 'transform-tiled']
