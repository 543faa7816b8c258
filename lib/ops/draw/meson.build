library_sources += files('atlas.c', 'bins.c', 'list.c', 'picture.c', 'run.c')
library_sources += files('digits.c', 'font.c', 'glyph.c', 'shape.c', 'shaped-text.c', 'text.c')
programs += 'draw'

pango_deps = [
  dependency('pangocairo', version: '>= 1.50', include_type: 'system'),
  dependency('pangofc', include_type: 'system'),
  dependency('fontconfig', include_type: 'system'),
]
library_deps += pango_deps
