nats = dependency('libnats', version: '>=3.4', required: get_option('nats'), include_type: 'system')

sync_sources = ['connection.c', 'jetstream.c', 'link.c', 'reader.c', 'replication.c', 'settings.c']
sync_lib = static_library(
  'sync',
  nats.found() ? sync_sources : 'left_out.c',
  dependencies: [storage_dep, nats],
)
sync_dep = declare_dependency(link_with: sync_lib, dependencies: [storage_dep, nats])
