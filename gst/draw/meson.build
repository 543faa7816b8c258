plugin_sources += files('drawer.c', 'edges.c', 'fields.c', 'labels.c', 'palette.c', 'points.c',
  'template.c', 'text-settings.c', 'trails.c')
plugin_sources += files('gpudraw.c', 'gpufontoverlay.c', 'gpuoverlay.c', 'gpurectfill.c')
elements += ['gpudraw', 'gpufontoverlay', 'gpuoverlay', 'gpurectfill']
