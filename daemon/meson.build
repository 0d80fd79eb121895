subdir('planner')
subdir('sync')
subdir('rpc')
subdir('net')

enad = executable(
  'enad',
  'main.c',
  'options.c',
  dependencies: [net_dep, dependency('libsystemd')],
  install: true,
)
