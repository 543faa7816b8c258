library_sources += files('deinterlacer.c')
programs += ['deinterlace', 'deinterlace-serial']
