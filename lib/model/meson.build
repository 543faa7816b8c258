runtime_sources = files('runtime/provider.c', 'runtime/runtime.c', 'runtime/session.c', 'shape.c')
library_sources += runtime_sources
library_sources += files('infer.c', 'location.c', 'model.c', 'request.c', 'runner.c', 'scheduler.c')
library_sources += files('vision/candidates.c', 'vision/classes.c', 'vision/description.c',
  'vision/head.c', 'vision/hub.c', 'vision/objects.c', 'vision/pictures.c', 'vision/prediction.c',
  'vision/predictor.c', 'vision/recipe.c', 'vision/sieve.c')
library_deps += [gmodule_dep, dependency('json-glib-1.0', include_type: 'system')]
programs += 'sieve'
