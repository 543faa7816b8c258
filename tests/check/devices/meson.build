# Suites on simulated devices: small GPUs, Mali and Jetson.
if have_cuda
  test('jetson', executable('test-jetson', 'jetson.c', c_args: '-D_GNU_SOURCE',
      link_args: '-Wl,--export-dynamic',
      dependencies: [test_support_dep, gstgpu_dep, gmodule_dep, cuda_headers_dep, libdl]),
    suite: 'devices', kwargs: test_options)
endif

# Compiling kernels is most of the others' time, and no sanitizer looks into that.
if not opencl_dep.found() or get_option('b_sanitize') != 'none'
  subdir_done()
endif

pretend_opencl = shared_module('pretendopencl', 'pretend-opencl.c', include_directories: '..',
  c_args: '-D_GNU_SOURCE',
  dependencies: [dependency('glib-2.0'), opencl_dep.partial_dependency(compile_args: true), libdl])
suites += {'limits': executable('test-limits', 'limits.c', dependencies: [scenario_dep, gstgpu_dep])}

# For each device of pretend-opencl.c, the suites that run on it, with the patterns of their tests.
pretences = {
  'embedded': {'limits': 'no-wide-integers'},
  'little-memory': {'limits': 'shared-memory,scratch-memory,large-frame'},
  'mali': {
    'limits': 'mali-*',
    'memory': '*',
    'model-application': 'shared-input',
    'draw-buffers': 'in-place,shared-input,tee,software-decoder',
  },
  # Between them, these run every element and every program.
  'small': {
    'batch-objects': 'regions',
    'colormap': 'any-layout,awkward-ranges,classes',
    'compositor-pixels': 'odd-positions',
    'deinterlace-pixels': 'each-size-and-neighbour',
    'denormalize': 'undoes-gpunormalize',
    'draw-boxes': 'small-and-interlaced,strengths',
    'draw-labels': 'labels',
    'draw-lines': 'lines',
    'draw-overlay': 'out-of-view',
    'formats': 'random-conversions',
    'images': 'fill,copy-of-aligned-rows',
    'known-values': 'bayer,extreme-ratios,letterbox',
    'model-classify': 'regions',
    'model-decoders': 'v8,masks',
    'programs': 'launch,shared-memory,impossible-arguments',
    'resize': 'everything',
    'warp-pixels': 'crops-fields-and-colorimetry',
  },
}

foreach device, chosen : pretences
  foreach name, patterns : chosen
    device_env = test_env
    device_env.prepend('LD_PRELOAD', pretend_opencl.full_path())
    device_env.set('GST_GPU_TEST_DEVICE', device)
    device_env.set('GST_GPU_TEST_CONFIGS',
      device == 'embedded' ? 'any' : 'opencl-auto,opencl-mapped')
    device_env.set('GST_GPU_TEST_FILTER', patterns)
    test(device + '-' + name, suites[name], suite: 'devices', kwargs: test_options + {
      'env': device_env, 'depends': test_options['depends'] + [pretend_opencl]})
  endforeach
endforeach
