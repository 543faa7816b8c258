# Suites of gpuinfer, gpudetect and gpuclassify, on models that they write themselves.
test_models = static_library('testmodels', 'models.c', 'onnx.c', dependencies: gst_dep)
make_models = executable('make-models', 'make-models.c', link_with: test_models,
  dependencies: gst_dep)

scene_deps = [test_support_dep, gstgpu_dep, gst_controller_dep]
scene_dep = declare_dependency(dependencies: scene_deps,
  link_with: [static_library('testscene', 'scene.c', dependencies: scene_deps), test_models])

foreach name : ['application', 'bad-models', 'classify', 'decoders', 'detect', 'infer', 'labels',
    'sharing']
  suite = executable('test-model-' + name, name + '.c', include_directories: root_includes,
    dependencies: [scene_dep, name == 'application' ? native_dep : []])
  suites += {'model-' + name: suite}
  test('model-' + name, suite,
    suite: name in ['detect', 'labels', 'sharing'] ? ['threaded'] : [], kwargs: test_options)
endforeach
