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
  include_directories: root_include, pic: true)
proto_dep = declare_dependency(
  sources: proto_generated[1],
  link_with: proto_lib,
  include_directories: [root_include, include_directories('.')],
  dependencies: [protobuf_c, glib],
)
