gpu_soak = executable('gpu-soak', 'chain-files.c', 'chain-text.c', 'chains-models.c',
  'chains-pixels.c', 'gauges.c', 'main.c', 'picture.c', 'quota.c', 'source.c', 'stream.c',
  dependencies: [stand_in_dep, native_dep, scene_dep, gst_base_dep])

# It watches the whole GPU's memory, which other tests would change.
test('soak', gpu_soak, args: ['--streams=8', '--frames=1600', '--each-mode'],
  is_parallel: false, kwargs: test_options)
