paper_lib = static_library(
  'paper',
  'cognitive_map.c',
  'place_rule.c',
  'rules.c',
  'terms.c',
  dependencies: [evidence_dep, dependency('arpack', include_type: 'system')],
)
paper_dep = declare_dependency(link_with: paper_lib, dependencies: evidence_dep)
