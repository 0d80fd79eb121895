evidence_lib = static_library(
  'evidence',
  'citations.c',
  'evidence.c',
  'strays.c',
  'votes.c',
  dependencies: route_dep,
)
evidence_dep = declare_dependency(link_with: evidence_lib, dependencies: route_dep)
