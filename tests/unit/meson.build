check = dependency('check', required: false)
if not check.found()
  subdir_done()
endif

suite_dep = declare_dependency(
  link_with: static_library('suite', 'suite.c', 'sample.c', 'stages.c', dependencies: [check, writer_dep, plan_dep]),
  dependencies: check,
)

foreach layer : ['memory', 'cost', 'learning', 'times', 'route', 'dispatch', 'evidence', 'paper', 'plan', 'trips', 'report', 'storage', 'rpc']
  program = executable(
    'test_' + layer,
    'daemon/test_@0@.c'.format(layer),
    dependencies: [suite_dep, rpc_dep],
    build_by_default: false,
  )
  test(layer, program, timeout: 300)
endforeach

test(
  'tables',
  executable(
    'test_tables',
    'storage/test_tables.c',
    dependencies: [suite_dep, writer_dep],
    build_by_default: false,
  ),
)

subdir('client')
