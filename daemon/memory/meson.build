memory_lib = static_library(
  'memory',
  'arena.c',
  'catalog.c',
  'closures.c',
  'draft.c',
  'hash.c',
  'head.c',
  'ids.c',
  'memory.c',
  'packed.c',
  'scan.c',
  'segment.c',
  'selection.c',
  'topology.c',
  dependencies: [proto_dep, xxhash],
)
memory_dep = declare_dependency(link_with: memory_lib, dependencies: [proto_dep, xxhash, libm])
