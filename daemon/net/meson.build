nghttp2 = dependency('libnghttp2', version: '>=1.43')
# It came with 1.57, and with the security updates of older versions.
limits_resets = cc.has_function('nghttp2_option_set_stream_reset_rate_limit', dependencies: nghttp2)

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
  dependencies: [endpoint_dep, rpc_dep, nghttp2],
  c_args: limits_resets ? ['-DNGHTTP2_LIMITS_RESETS'] : [],
)
net_dep = declare_dependency(link_with: net_lib, dependencies: rpc_dep)
