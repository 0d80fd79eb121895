sqlite = dependency('sqlite3', version: '>=3.37')

schema_literal = configuration_data()
foreach version : ['1', '2', '3']
  schema_text = import('fs').read('schema_@0@.sql'.format(version))
  schema_literal.set_quoted('SCHEMA_' + version, schema_text.replace('\n', '\\n'))
endforeach
schema = configure_file(output: 'schema_text.h', configuration: schema_literal)

record_generated = custom_target(
  'record.pb-c',
  input: 'sharing/record.proto',
  output: ['record.pb-c.c', 'record.pb-c.h'],
  command: [
    protoc,
    '--proto_path=@CURRENT_SOURCE_DIR@/sharing',
    '--proto_path=@SOURCE_ROOT@/proto/enad/v1',
    '--c_out=@OUTDIR@',
    'record.proto',
  ],
)

storage_lib = static_library(
  'storage',
  schema,
  record_generated,
  'blobs.c',
  'catalog_tables.c',
  'decision_table.c',
  'episode_tables.c',
  'file_copy.c',
  'import_tables.c',
  'inhibition_table.c',
  'number_list.c',
  'schema.c',
  'segment_table.c',
  'sharing/imprint_tables.c',
  'sharing/lease_table.c',
  'sharing/mark_table.c',
  'sharing/stream_tables.c',
  'site_tables.c',
  'sql.c',
  dependencies: [proto_dep, sqlite, xxhash],
)
storage_dep = declare_dependency(
  sources: record_generated[1],
  link_with: storage_lib,
  dependencies: [proto_dep, sqlite, xxhash],
)
