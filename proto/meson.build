protoc = find_program('protoc-c')

proto_generated = custom_target(
  'enad.pb-c',
  input: 'enad/v1/enad.proto',
  output: ['enad.pb-c.c', 'enad.pb-c.h'],
  command: [protoc, '--proto_path=@CURRENT_SOURCE_DIR@/enad/v1', '--c_out=@OUTDIR@', 'enad.proto'],
  install: true,
  install_dir: [false, get_option('includedir') / 'enad'],
)
install_data('enad/v1/enad.proto', install_dir: get_option('datadir') / 'enad/proto/enad/v1')

proto_lib = static_library('proto', proto_generated, 'contract.c', dependencies: [protobuf_c, glib],
  # Otherwise no check would be inlined into the loops over an episode's steps.
  c_args: '-fno-semantic-interposition', include_directories: root_include, pic: true)
proto_dep = declare_dependency(
  sources: proto_generated[1],
  link_with: proto_lib,
  include_directories: [root_include, include_directories('.')],
  dependencies: [protobuf_c, glib],
)

if not get_option('daemon')
  subdir_done()
endif

# For the programs that listen. It stays out of libenad, which needs no libsystemd.
endpoint_lib = static_library('endpoint', 'endpoint.c', dependencies: [proto_dep, dependency('libsystemd')])
endpoint_dep = declare_dependency(link_with: endpoint_lib, dependencies: dependency('libsystemd'))

# The daemon also serves gRPC's own health and reflection services. Debian's grpc-proto has them.
grpc_protos = '/usr/share/grpc-proto'
grpc_generated = []
foreach name, directory : {
  'health': grpc_protos / 'grpc/health/v1',
  'reflection': grpc_protos / 'grpc/reflection/v1',
  'outline': meson.current_source_dir(),
}
  grpc_generated += custom_target(
    name + '.pb-c',
    input: directory / name + '.proto',
    output: [name + '.pb-c.c', name + '.pb-c.h'],
    command: [protoc, '--proto_path=' + directory, '--c_out=@OUTDIR@', name + '.proto'],
  )
endforeach

descriptors = custom_target(
  input: 'enad/v1/enad.proto',
  output: 'descriptors.pb',
  command: [
    protoc,
    '--proto_path=@CURRENT_SOURCE_DIR@',
    '--proto_path=' + grpc_protos,
    '--include_source_info',
    '--descriptor_set_out=@OUTPUT@',
    'enad/v1/enad.proto',
    'grpc/health/v1/health.proto',
    'grpc/reflection/v1/reflection.proto',
    'grpc/reflection/v1alpha/reflection.proto',
  ],
)
grpc_generated += custom_target(
  input: descriptors,
  output: 'descriptors.inc.h',
  command: [find_program('python3'), files('embed.py'), 'DESCRIPTORS', '@INPUT@'],
  capture: true,
)
