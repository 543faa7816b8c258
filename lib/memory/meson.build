library_sources += files(
  'allocation.c',
  'allocator.c',
  'layout.c',
  'pool.c',
  'sharing.c',
  'staging.c',
  'storage.c',
  'worker-map.c',
  'worker.c',
  'wrap.c',
)

gst_cuda_dep = dependency('gstreamer-cuda-1.0', version: gst_required, include_type: 'system',
  required: get_option('gstreamer-cuda').require(have_cuda,
    error_message: 'it needs the CUDA back end'))
library_sources += files(gst_cuda_dep.found() ? 'cuda-bridge.c' : 'cuda-bridge-absent.c')
library_deps += gst_cuda_dep
