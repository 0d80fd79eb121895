site_lib = static_library(
  'site',
  'closures.c',
  'folding.c',
  'geometry.c',
  'lineage.c',
  'path.c',
  'pins.c',
  'places.c',
  'point_grid.c',
  'site_map.c',
  'space.c',
  'topology.c',
  dependencies: names_dep,
)
site_dep = declare_dependency(link_with: site_lib, dependencies: names_dep)
