executable('robot', 'robot.c', include_directories: '../client/lib', link_with: libenad,
  dependencies: proto_dep)
