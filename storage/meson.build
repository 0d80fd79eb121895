sqlite = dependency('sqlite3', version: '>=3.40')

schema_literal = configuration_data()
foreach version : ['1', '2']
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
  'backup.c',
  'catalog_tables.c',
  'check.c',
  'database.c',
  'decision_block.c',
  'decision_search.c',
  'decisions.c',
  'documents.c',
  'episodes.c',
  'forgetting.c',
  'imprint.c',
  'inhibition_rows.c',
  'inhibitions.c',
  'key_index.c',
  'layout.c',
  'listing.c',
  'new_episode.c',
  'node_attributes.c',
  'number_list.c',
  'page_sink.c',
  'removal.c',
  'revisions.c',
  'sameness.c',
  'schema.c',
  'sharing/claims.c',
  'sharing/episode_marks.c',
  'sharing/joining.c',
  'sharing/leases.c',
  'sharing/ledger.c',
  'sharing/marks.c',
  'sharing/record_checks.c',
  'sharing/records.c',
  'sharing/site_marks.c',
  'sharing/spans.c',
  'sql.c',
  'store.c',
  'trajectories.c',
  'trouble.c',
  'weights.c',
  dependencies: [writer_dep, sqlite],
)
storage_dep = declare_dependency(
  sources: record_generated[1],
  link_with: storage_lib,
  dependencies: [writer_dep, sqlite],
)
