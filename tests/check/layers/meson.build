test('layers', find_program('python3'), args: ['-B', files('test_layers.py')], env: script_env,
  protocol: 'tap', suite: 'library', timeout: 300)
