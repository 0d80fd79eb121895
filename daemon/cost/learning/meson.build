learning_lib = static_library(
  'learning',
  'prediction.c',
  'queueing.c',
  'rhythm.c',
  'scale.c',
  'step_times.c',
  'summary.c',
  'timing.c',
  'trial.c',
  'trip_time.c',
  dependencies: base_dep,
)
learning_dep = declare_dependency(link_with: learning_lib, dependencies: base_dep)
