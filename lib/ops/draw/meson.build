library_sources += files('atlas.c', 'bins.c', 'cells.c', 'figure.c', 'list.c', 'picture.c',
  'picture-file.c', 'run.c')
library_sources += files('digits.c', 'font.c', 'font-file.c', 'glyph.c', 'layout.c', 'shape.c',
  'shaped-text.c', 'text.c')
programs += 'draw'

pango_deps = [
  dependency('pangocairo', version: '>= 1.50', include_type: 'system'),
  dependency('pangofc', include_type: 'system'),
  dependency('fontconfig', include_type: 'system'),
]
png_dep = dependency('libpng', version: '>= 1.6.2', include_type: 'system')
library_deps += [
  pango_deps,
  dependency('harfbuzz', include_type: 'system'),
  png_dep,
]
