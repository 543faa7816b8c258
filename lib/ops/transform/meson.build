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
  'staged/color.c',
  'staged/layout.c',
  'staged/passes.c',
  'staged/plan.c',
  'staged/shares.c',
  'staged/strips.c',
  'tasks.c',
  'tiles.c',
  'transform.c',
)
programs += ['transform-420', 'transform-general', 'transform-serial', 'transform-tiled']
programs += 'transform-staged'
