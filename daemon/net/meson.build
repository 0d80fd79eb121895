net_lib = static_library(
  'net',
  'connection.c',
  'grpc.c',
  'grpc_call.c',
  'grpc_stream.c',
  'plain.c',
  'reflection.c',
  'server.c',
  'tls.c',
  'wire.c',
  grpc_generated,
  dependencies: [endpoint_dep, rpc_dep, dependency('libnghttp2')],
)
net_dep = declare_dependency(link_with: net_lib, dependencies: rpc_dep)
