client_sources += files(
  'calls.c',
  'connection_options.c',
)
