net_lib = static_library(
  'net',
  'connection.c',
  'endpoint.c',
  'server.c',
  'tls.c',
  dependencies: rpc_dep,
)
net_dep = declare_dependency(link_with: net_lib, dependencies: rpc_dep)
