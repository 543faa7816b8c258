library_sources += files('batch-meta.c', 'detection.c', 'dlpack.c', 'loan.c', 'view.c')

have_dlpack = cc.has_header('dlpack/dlpack.h')
config.set10('HAVE_DLPACK', have_dlpack)
