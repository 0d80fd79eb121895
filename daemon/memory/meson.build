memory_lib = static_library(
  'memory',
  'codes.c',
  'draft.c',
  'episode_set.c',
  'fingerprints.c',
  'memory.c',
  'scan.c',
  'segment.c',
  'selection.c',
  'shortlist.c',
  dependencies: site_dep,
)
memory_dep = declare_dependency(link_with: memory_lib, dependencies: site_dep)
