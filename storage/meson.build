sqlite = dependency('sqlite3', version: '>=3.40')

schema_text = import('fs').read('schema.sql').replace('\n', '\\n')
schema_literal = configuration_data()
schema_literal.set_quoted('SCHEMA_1', schema_text)
schema = configure_file(output: 'schema_text.h', configuration: schema_literal)

storage_lib = static_library(
  'storage',
  schema,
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
  'layout.c',
  'listing.c',
  'node_attributes.c',
  'number_list.c',
  'page_sink.c',
  'revisions.c',
  'schema.c',
  'sql.c',
  'store.c',
  'trajectories.c',
  'trouble.c',
  'weights.c',
  dependencies: [memory_dep, sqlite],
)
storage_dep = declare_dependency(link_with: storage_lib, dependencies: [memory_dep, sqlite])
