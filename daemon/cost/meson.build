subdir('learning')

cost_lib = static_library(
  'cost',
  'arrival.c',
  'estimates.c',
  'node_vote.c',
  'prices.c',
  'quote.c',
  'recent_trips.c',
  'sample.c',
  dependencies: [memory_dep, learning_dep],
)
cost_dep = declare_dependency(link_with: cost_lib, dependencies: [memory_dep, learning_dep])
