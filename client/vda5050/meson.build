client_sources += files(
  'action_types.c',
  'fleet.c',
  'hindrance.c',
  'mapped_route.c',
  'message_frames.c',
  'order.c',
  'outbox.c',
  'step_clock.c',
  'vda_state.c',
  'vehicle_run.c',
  'whereabouts.c',
)
