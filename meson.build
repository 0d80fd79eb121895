project(
  'enad',
  'c',
  version: '0.3.0',
  license: 'MIT',
  # This and the floors of the libraries are what Ubuntu 22.04 has.
  meson_version: '>=0.61',
  default_options: ['c_std=gnu17', 'warning_level=2', 'optimization=3', 'debug=true'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DENAD_VERSION="@0@"'.format(meson.project_version()),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72',
  '-Wshadow',
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wvla',
  # Fused multiply-adds would let two kinds of gateway round a cost differently.
  '-ffp-contract=off',
  '-fno-math-errno',
  language: 'c',
)

root_include = include_directories('.')
glib = dependency('glib-2.0', version: '>=2.72', include_type: 'system')
if glib.version().version_compare('<2.74')
  add_project_arguments(
    '-DG_ALWAYS_INLINE=__attribute__((always_inline))',
    '-DG_NO_INLINE=__attribute__((noinline))',
    language: 'c',
  )
endif
protobuf_c = dependency('libprotobuf-c')
xxhash = dependency('libxxhash').partial_dependency(includes: true)
libm = cc.find_library('m')

subdir('proto')
if get_option('daemon')
  subdir('storage')
  subdir('daemon')
endif
subdir('client')
if get_option('daemon')
  subdir('examples')
  subdir('systemd')
  subdir('tests')
endif
subdir('man')
subdir('completion')

install_subdir('docs', install_dir: get_option('datadir') / 'doc/enad', strip_directory: true)
