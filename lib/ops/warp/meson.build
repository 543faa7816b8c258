subdir('calibration')

library_sources += files('mapping.c', 'plan.c', 'warp.c')
programs += ['warp-colors', 'warp-general', 'warp-toned', 'warp-tuned']
