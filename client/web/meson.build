web_deps = [
  dependency('gio-2.0', include_type: 'system'),
  dependency('libmicrohttpd'),
  dependency('libsystemd'),
]
web_sources = [
  files(
    '../../daemon/net/endpoint.c',
    '../cli/connection_options.c',
    'api.c',
    'assets.c',
    'guard.c',
    'main.c',
    'metrics.c',
    'reply.c',
    'server.c',
  ),
  import('gnome').compile_resources('page', 'page.gresource.xml', source_dir: 'page'),
]
