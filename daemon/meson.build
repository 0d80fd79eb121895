libuv = dependency('libuv')
openssl = dependency('openssl', version: '>=3.0')

rpc_lib = static_library(
  'rpc',
  'rpc/access.c',
  'rpc/backup_calls.c',
  'rpc/budget.c',
  'rpc/calls.c',
  'rpc/decision_log.c',
  'rpc/episode_calls.c',
  'rpc/exchange.c',
  'rpc/inhibition_calls.c',
  'rpc/plan_calls.c',
  'rpc/reply.c',
  'rpc/service.c',
  'rpc/session.c',
  'rpc/site_calls.c',
  'rpc/status_call.c',
  'rpc/tokens.c',
  dependencies: [planner_dep, storage_dep, libuv, openssl],
)
rpc_dep = declare_dependency(link_with: rpc_lib, dependencies: [planner_dep, storage_dep, libuv, openssl])

enad = executable(
  'enad',
  'main.c',
  'options.c',
  'net/connection.c',
  'net/endpoint.c',
  'net/server.c',
  'net/tls.c',
  dependencies: [rpc_dep, dependency('libsystemd')],
  install: true,
)
