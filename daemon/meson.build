# Each may use only those before it.
subdir('base')
subdir('names')
subdir('site')
subdir('memory')
subdir('cost')
subdir('route')
subdir('evidence')
subdir('paper')
subdir('plan')
subdir('report')
subdir('writer')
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
