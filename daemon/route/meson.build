route_lib = static_library(
  'route',
  'alternatives.c',
  'chain.c',
  'choice.c',
  'delays.c',
  'exits.c',
  'forecast.c',
  'frontier.c',
  'option.c',
  'policy_iteration.c',
  'reach.c',
  'search.c',
  'stop_order.c',
  dependencies: cost_dep,
)
route_dep = declare_dependency(link_with: route_lib, dependencies: cost_dep)
