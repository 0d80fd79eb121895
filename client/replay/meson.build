client_sources += files(
  'baselines.c',
  'history.c',
  'private_daemon.c',
  'replay.c',
  'roads.c',
  'scores.c',
  'trips.c',
)
