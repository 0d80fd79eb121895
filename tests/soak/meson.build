# Other builds only know of them, for clang-tidy.
has_tsan = get_option('b_sanitize') == 'thread'
shared_module('glib_annotations', 'glib_annotations.c', dependencies: glib,
  build_by_default: has_tsan)
executable('planted_race', 'planted_race.c', dependencies: glib, build_by_default: has_tsan)
