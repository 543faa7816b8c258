library_sources += files(
  'conversion.c',
  'filter.c',
  'options.c',
  'placement.c',
  'tasks.c',
  'shortcuts.c',
  'source.c',
  'tiles.c',
  'transform.c',
)
programs += ['transform-420', 'transform-general', 'transform-serial', 'transform-tiled']
