library_sources += files('fields.c')

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()
cuda_headers_dep = declare_dependency()

if have_cuda
  # Machine code also runs on the later GPUs of its generation, and PTX on later generations.
  architectures = get_option('cuda-architectures')
  if architectures.length() == 0 and is_wheel
    architectures = run_command('bash', '-c', '. "$0" && list_architectures',
      files('../../tools/setup.sh'), check: true).stdout().strip().split(',')
  elif architectures.length() == 0
    known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
    foreach architecture : ['50', '60', '70', '75', '80', '86', '87', '90', '100', '110', '120']
      if 'sm_' + architecture in known
        architectures += architecture
      endif
    endforeach
  endif

  nvcc_args = get_option('werror') ? ['--Werror', 'all-warnings'] : []
  oldest = architectures[0].to_int()
  foreach architecture : architectures
    nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
    oldest = architecture.to_int() < oldest ? architecture.to_int() : oldest
  endforeach
  nvcc_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(oldest)
  config.set('CUDA_OLDEST_ARCHITECTURE', oldest)

  # Distributions put cuda.h on the compiler's own path, and NVIDIA's packages beside nvcc or,
  # in conda, in a folder for the target.
  fs = import('fs')
  toolkit = fs.parent(fs.parent(nvcc.full_path()))
  foreach root : [toolkit, toolkit / 'targets' / host_machine.cpu_family() + '-linux',
      '/usr/local/cuda']
    if root != '/usr' and fs.exists(root / 'include/cuda.h')
      cuda_headers_dep = declare_dependency(compile_args: ['-isystem', root / 'include'])
      break
    endif
  endforeach
  cc.has_header('cuda.h', dependencies: cuda_headers_dep, required: true)

  library_sources += files('cuda/device.c', 'cuda/driver.c', 'cuda/interop.c', 'cuda/loader.c',
    'cuda/properties.c', 'cuda/replay.c', 'cuda/timer.c')
  library_deps += [cuda_headers_dep, gmodule_dep]
elif not get_option('cuda').disabled()
  message('The CUDA Toolkit (nvcc) was not found: building without the CUDA back end')
endif

opencl_dep = dependency('OpenCL', required: get_option('opencl'), include_type: 'system')
if opencl_dep.found()
  library_sources += files('opencl/check.c', 'opencl/device.c', 'opencl/driver.c',
    'opencl/interop.c', 'opencl/memory.c', 'opencl/pocl.c', 'opencl/program.c',
    'opencl/properties.c', 'opencl/timer.c', 'opencl/widening.c')
  library_deps += opencl_dep
elif not have_cuda
  error('Neither back end can be built: install the CUDA Toolkit, or OpenCL\'s headers and loader')
endif

config.set10('HAVE_CUDA', have_cuda)
config.set10('HAVE_OPENCL', opencl_dep.found())
