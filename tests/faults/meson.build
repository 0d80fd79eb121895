# Only tests load this, with LD_PRELOAD.
shared_module(
  'faults',
  'disk.c',
  'trigger.c',
  'unsynced.c',
  include_directories: root_include,
  dependencies: [glib, sqlite],
  override_options: ['b_sanitize=none'],
)
