base_lib = static_library(
  'base',
  'groups.c',
  'hash.c',
  'histogram.c',
  'id_index.c',
  'ids.c',
  'packed.c',
  'pages.c',
  'pool.c',
  'scratch.c',
  dependencies: [proto_dep, xxhash, libm],
)
base_dep = declare_dependency(link_with: base_lib, dependencies: [proto_dep, xxhash, libm])
