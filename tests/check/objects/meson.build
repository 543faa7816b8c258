foreach name : ['shapes']
  test('object-' + name, executable('test-object-' + name, name + '.c',
      c_args: '-DSAMPLES="@0@"'.format(meson.project_source_root() / 'tests/fuzz/objects'),
      dependencies: marker_dep),
    kwargs: test_options)
endforeach
