client_sources += files(
  'fleet.c',
  'message_frames.c',
  'outbox.c',
  'step_clock.c',
  'vda_state.c',
  'vehicle_run.c',
)
