gpu_soak = executable('gpu-soak', 'gauges.c', 'main.c', 'source.c', 'stream.c',
  dependencies: [stand_in_dep, native_dep, gst_base_dep])

# It watches the whole GPU's memory, which other tests would change.
test('soak', gpu_soak, args: ['--streams=3', '--frames=600', '--each-mode'],
  is_parallel: false, kwargs: test_options)
