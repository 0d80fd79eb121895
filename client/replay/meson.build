client_sources += files(
  'arrivals.c',
  'averages.c',
  'baselines.c',
  'clock.c',
  'disagreements.c',
  'history.c',
  'judge.c',
  'private_daemon.c',
  'replay.c',
  'roads.c',
  'scores.c',
  'trips.c',
)
