subdir('learning')

cost_lib = static_library(
  'cost',
  'estimate.c',
  'estimates.c',
  'prices.c',
  'recent.c',
  'vote_prices.c',
  dependencies: [memory_dep, learning_dep],
)
cost_dep = declare_dependency(link_with: cost_lib, dependencies: [memory_dep, learning_dep])
