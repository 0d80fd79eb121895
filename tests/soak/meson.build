# Only ./dev races builds these.
shared_module('glib_annotations', 'glib_annotations.c', dependencies: glib, build_by_default: false)
executable('planted_race', 'planted_race.c', dependencies: glib, build_by_default: false)
