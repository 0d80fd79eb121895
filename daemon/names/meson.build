names_lib = static_library(
  'names',
  'catalog.c',
  dependencies: base_dep,
)
names_dep = declare_dependency(link_with: names_lib, dependencies: base_dep)
