gpu_soak = executable('gpu-soak', 'gauges.c', 'main.c', 'source.c', 'stream.c',
  dependencies: [stand_in_dep, native_dep, gst_base_dep])

test('soak', gpu_soak, args: ['--streams=3', '--frames=600', '--each-mode'], kwargs: test_options)
