learning_lib = static_library(
  'learning',
  'prediction.c',
  'queueing.c',
  'rhythm.c',
  'scale.c',
  'summary.c',
  'timing.c',
  'trial.c',
  dependencies: base_dep,
)
learning_dep = declare_dependency(link_with: learning_lib, dependencies: base_dep)
