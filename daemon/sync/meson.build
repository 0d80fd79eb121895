nats = dependency('libnats', version: '>=3.4', required: get_option('nats'), include_type: 'system')

# Always built, so that it cannot fall behind.
sync_lib = static_library('left_out', 'left_out.c', dependencies: writer_dep)
if nats.found()
  sync_lib = static_library(
    'sync',
    'connection.c',
    'incoming.c',
    'jetstream.c',
    'link.c',
    'reader.c',
    'replication.c',
    'reserve.c',
    'session.c',
    'settings.c',
    'stopgap.c',
    dependencies: [writer_dep, nats],
  )
endif
sync_dep = declare_dependency(link_with: sync_lib, dependencies: [writer_dep, nats])
