# enactl links the library statically, so that it starts fast and runs from any prefix.
enad_static = static_library('enad_static', 'lib/client.c', 'lib/socket.c',
  dependencies: proto_dep, pic: true)

export_map = meson.current_source_dir() / 'lib/libenad.map'
libenad = shared_library(
  'enad',
  link_whole: enad_static,
  dependencies: proto_dep,
  link_args: '-Wl,--version-script=' + export_map,
  link_depends: export_map,
  version: meson.project_version(),
  install: true,
)
install_headers('lib/enad.h', subdir: 'enad')
import('pkgconfig').generate(
  name: 'enad',
  description: 'Client for enad, a route memory for robot fleets',
  libraries: ['-L${libdir}', '-lenad'],
  requires: 'libprotobuf-c',
  subdirs: ['.', 'enad'],
  version: meson.project_version(),
)

client_deps = [
  proto_dep,
  libm,
  cc.find_library('csv'),
  dependency('libxxhash'),
  dependency('yajl', include_type: 'system'),
]
client_lib = static_library(
  'client',
  'calls.c',
  'formats/columns.c',
  'formats/csv_reader.c',
  'formats/dates.c',
  'formats/episode_writer.c',
  'formats/json_reader.c',
  'formats/json_writer.c',
  'formats/lists.c',
  'formats/numbers.c',
  'formats/record.c',
  'formats/text.c',
  'formats/tum_reader.c',
  'import/cells.c',
  'import/dated_runs.c',
  'import/episode.c',
  'import/episode_keys.c',
  'import/episode_merge.c',
  'import/episode_rows.c',
  'import/identity.c',
  'import/import.c',
  'import/log.c',
  'import/overlap.c',
  'import/places.c',
  'import/roles.c',
  'import/snapping.c',
  'import/spelled_visits.c',
  'import/spool.c',
  'import/step_merge.c',
  'import/step_rows.c',
  'import/survey.c',
  'import/time_tags.c',
  'import/timeline.c',
  link_with: enad_static,
  dependencies: client_deps,
)
client_dep = declare_dependency(link_with: client_lib, dependencies: client_deps)

enactl = executable(
  'enactl',
  'cli/answers.c',
  'cli/command.c',
  'cli/context_options.c',
  'cli/episodes.c',
  'cli/explain.c',
  'cli/export.c',
  'cli/filters.c',
  'cli/import.c',
  'cli/imprint.c',
  'cli/inhibit.c',
  'cli/log_options.c',
  'cli/main.c',
  'cli/plan.c',
  'cli/print.c',
  'cli/progress.c',
  'cli/status.c',
  'cli/values.c',
  dependencies: client_dep,
  install: true,
)
