# The property test: random pipelines of all elements.
chains_suite = executable('test-chains', 'chains.c', 'finders.c', 'kinds.c', 'plan.c', 'player.c',
  dependencies: [draw_reference_dep, scenario_dep, scene_dep, warp_case_dep])
test('chains', chains_suite, suite: 'threaded', kwargs: test_options)
