client_sources += files(
  'certificate.c',
  'private_file.c',
  'token_table.c',
)
