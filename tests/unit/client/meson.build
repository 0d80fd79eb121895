test('client values', executable('test_values', 'test_values.c',
  dependencies: [client_dep, suite_dep], build_by_default: false))

# The end-to-end tests build it against the installed library. This target is for clang-tidy.
executable('library_user', 'library_user.c', include_directories: '../../../client/lib',
  link_with: libenad, dependencies: proto_dep, build_by_default: false)
