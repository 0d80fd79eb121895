libuv = dependency('libuv')
openssl = dependency('openssl', version: '>=3.0')

rpc_lib = static_library(
  'rpc',
  'access.c',
  'backup_calls.c',
  'budget.c',
  'calls.c',
  'decision_calls.c',
  'decision_log.c',
  'episode_calls.c',
  'estimate_calls.c',
  'exchange.c',
  'inhibition_calls.c',
  'metrics.c',
  'plan_calls.c',
  'reading.c',
  'reply.c',
  'report_calls.c',
  'service.c',
  'session.c',
  'site_calls.c',
  'status_call.c',
  'tokens.c',
  'trip_calls.c',
  'workers.c',
  dependencies: [report_dep, sync_dep, libuv, openssl],
)
rpc_dep = declare_dependency(link_with: rpc_lib, dependencies: [report_dep, sync_dep, libuv, openssl])
