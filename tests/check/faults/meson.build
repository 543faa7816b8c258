# A program with this dependency stands between the library and the drivers.
stand_in_sources = files('injector.c', 'ledger.c')
if have_cuda
  stand_in_sources += files('stand-in-cuda.c')
endif
if opencl_dep.found()
  stand_in_sources += files('stand-in-opencl.c')
endif
stand_in_deps = [test_support_dep, gstgpu_dep, gmodule_dep, opencl_dep, cuda_headers_dep,
  cc.find_library('dl', required: false)]
stand_in_dep = declare_dependency(dependencies: stand_in_deps, link_args: '-Wl,--export-dynamic',
  link_whole: static_library('teststandin', stand_in_sources, c_args: '-D_GNU_SOURCE',
    dependencies: stand_in_deps))

foreach name, sources : {'bad-buffers': [], 'bounds': [], 'faults': ['campaign.c', 'trial.c']}
  test(name, executable('test-' + name, name + '.c', sources,
    dependencies: [native_dep, scene_dep, name == 'bad-buffers' ? [] : stand_in_dep]),
    kwargs: test_options)
endforeach

if have_introspection and have_dlpack
  bare_env = python_env
  bare_env.prepend('PYTHONPATH', meson.current_source_dir() / '../batch')
  test('python-bare', gi_python, args: files('test_bare.py'), env: bare_env, protocol: 'tap',
    timeout: 1800, depends: gstgpu_gir)
endif
