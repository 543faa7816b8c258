library_sources += files(
  'allocation-query.c',
  'allocator.c',
  'dlpack/dlpack.c',
  'dlpack/loan.c',
  'dlpack/view.c',
  'layout.c',
  'pool.c',
  'sharing.c',
  'staging.c',
  'storage.c',
  'worker-map.c',
  'worker.c',
  'wrap.c',
)

have_dlpack = cc.has_header('dlpack/dlpack.h')
config.set10('HAVE_DLPACK', have_dlpack)

subdir('kinds')
