writer_lib = static_library(
  'writer',
  'head.c',
  'map_difference.c',
  'trajectory.c',
  dependencies: memory_dep,
)
writer_dep = declare_dependency(link_with: writer_lib, dependencies: memory_dep)
