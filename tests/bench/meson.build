hiredis = dependency('hiredis', required: false, disabler: true, include_type: 'system')
igraph = dependency('igraph', required: false, disabler: true, include_type: 'system')

tools = {
  'convert': [memory_dep],
  'drive': [glib, hiredis, libm, openssl],
  'igraph_peer': [glib, igraph],
  'sqlite_peer': [glib, sqlite],
}
foreach name, needs : tools
  executable(name, name + '.c', dependencies: needs, include_directories: root_include)
endforeach
