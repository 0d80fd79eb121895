# enactl links the library statically, so that it starts fast and runs from any prefix.
client_openssl = dependency('openssl', version: '>=3.0')
subdir('lib')
enad_static = static_library('enad_static', library_sources,
  dependencies: [proto_dep, client_openssl], pic: true)

export_map = meson.current_source_dir() / 'lib/libenad.map'
libenad = shared_library(
  'enad',
  link_whole: enad_static,
  dependencies: [proto_dep, client_openssl],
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
  client_openssl,
  cc.find_library('csv'),
  dependency('expat'),
  dependency('libxxhash'),
  dependency('yajl', include_type: 'system'),
  dependency('yaml-0.1'),
  dependency('zlib'),
]
client_sources = []
subdir('common')
subdir('credentials')
subdir('formats')
subdir('import')
subdir('maps')
subdir('replay')
subdir('vda5050')
client_lib = static_library('client', client_sources, link_with: enad_static,
  dependencies: client_deps)
client_dep = declare_dependency(link_with: client_lib, dependencies: client_deps)

subdir('cli')

# The programs are linked here so that they are built as client/NAME.
enactl = executable('enactl', enactl_sources, dependencies: client_dep, install: true)
if get_option('daemon')
  subdir('web')
  enad_web = executable('enad-web', web_sources, dependencies: [client_dep, web_deps],
    install: true)
endif
