# ./dev fuzz links the targets with libFuzzer. In other builds they replay files.
has_fuzzer = '-fsanitize=fuzzer-no-link' in get_option('c_args')
driver = declare_dependency(
  sources: has_fuzzer ? [] : 'replay.c',
  link_args: has_fuzzer ? '-fsanitize=fuzzer' : [],
)

executable(
  'frames',
  'frames.c',
  dependencies: [driver, rpc_dep],
  link_with: static_library('mutator', 'frame_mutator.c', dependencies: memory_dep),
  link_args: has_fuzzer ? '-Wl,--undefined=LLVMFuzzerCustomMutator' : [],
)
executable('wire', 'wire.c', dependencies: [driver, net_dep])
executable('tls', 'tls.c', dependencies: [driver, net_dep, client_dep])
executable('readers', 'readers.c', dependencies: [driver, client_dep],
  link_args: '-Wl,--wrap=text_open_at_most')
