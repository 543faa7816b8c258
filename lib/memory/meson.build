library_sources += files(
  'allocation-query.c',
  'allocator.c',
  'dlpack/dlpack.c',
  'dlpack/loan.c',
  'dlpack/view.c',
  'staging.c',
  'layout.c',
  'pool.c',
  'sharing.c',
  'storage.c',
  'worker-map.c',
  'worker.c',
  'wrap.c',
)

have_dlpack = cc.has_header('dlpack/dlpack.h')
config.set10('HAVE_DLPACK', have_dlpack)

gst_cuda_dep = dependency('gstreamer-cuda-1.0', version: gst_required, include_type: 'system',
  required: get_option('gstreamer-cuda').require(have_cuda,
    error_message: 'it needs the CUDA back end'))
library_sources += files(gst_cuda_dep.found() ? 'kinds/cuda.c' : 'kinds/cuda-absent.c')
library_deps += gst_cuda_dep
