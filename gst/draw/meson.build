plugin_sources += files('drawer.c', 'fields.c', 'labels.c', 'palette.c', 'template.c',
  'text-settings.c')
plugin_sources += files('gpufontoverlay.c', 'gpuoverlay.c', 'gpurectfill.c')
elements += ['gpufontoverlay', 'gpuoverlay', 'gpurectfill']
