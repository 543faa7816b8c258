# Suites of gpuconvert, gpuresize and gpunormalize.

scenario_args = []
if gst_analytics_dep.found()
  scenario_args += '-DHAVE_GST_ANALYTICS'
endif
if gst_cuda_dep.found()
  scenario_args += '-DHAVE_GST_CUDA'
endif
scenario_dep = declare_dependency(
  link_with: static_library('testscenario', 'h264.c', 'scenario.c',
    dependencies: [test_support_dep, gst_base_dep]),
  dependencies: [test_support_dep, gst_base_dep], compile_args: scenario_args)

# Each suite is NAME.c, with what else it needs.
transform_suites = {
  'bad-input': [],
  'decoders': [],
  'devices': [gstgpu_dep],
  'events': [],
  'extremes': [],
  'field-order': [],
  'formats': [],
  'kernels': [],
  'known-values': [],
  'leaks': [gmodule_dep],
  'memory': [],
  'metas': [gstgpu_dep, gst_analytics_dep],
  'negotiation': [],
  'normalize': [],
  'resize': [],
  'threads': [],
  'training': [],
}

# The leak test reads a whole GPU's memory, which other processes would disturb.
foreach name, dependencies : transform_suites
  suite = executable('test-' + name, name + '.c', dependencies: [scenario_dep, dependencies])
  test(name, suite, kwargs: test_options, is_parallel: name != 'leaks')
endforeach
