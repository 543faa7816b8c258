plugin_sources += files('drawer.c', 'fields.c', 'labels.c', 'palette.c', 'template.c',
  'text-settings.c')
plugin_sources += files('gpufontoverlay.c', 'gpuoverlay.c', 'gpurectfill.c')
plugin_deps += dependency('libpng', version: '>= 1.6.2', include_type: 'system')
elements += ['gpufontoverlay', 'gpuoverlay', 'gpurectfill']
