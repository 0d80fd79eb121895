libuv = dependency('libuv')

rpc_lib = static_library(
  'rpc',
  'rpc/calls.c',
  'rpc/decision_log.c',
  'rpc/episode_calls.c',
  'rpc/inhibition_calls.c',
  'rpc/plan_calls.c',
  'rpc/reply.c',
  'rpc/service.c',
  'rpc/session.c',
  'rpc/site_calls.c',
  'rpc/status_call.c',
  dependencies: [planner_dep, storage_dep, libuv],
)
rpc_dep = declare_dependency(link_with: rpc_lib, dependencies: [planner_dep, storage_dep, libuv])

enad = executable(
  'enad',
  'main.c',
  'net/connection.c',
  'net/server.c',
  dependencies: [rpc_dep, dependency('libsystemd')],
  install: true,
)
