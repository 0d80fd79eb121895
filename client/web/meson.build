web_deps = [
  dependency('gio-2.0', include_type: 'system'),
  dependency('libmicrohttpd'),
  endpoint_dep,
]
web_sources = [
  files(
    'api.c',
    'assets.c',
    'guard.c',
    'main.c',
    'metrics.c',
    'reply.c',
    'request_timer.c',
    'server.c',
  ),
  import('gnome').compile_resources('page', 'page.gresource.xml', source_dir: 'page'),
]
