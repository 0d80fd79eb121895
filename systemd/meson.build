configure_file(
  input: 'enad.service.in',
  output: 'enad.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  # systemd looks in lib whatever the architecture's libdir is.
  install_dir: 'lib/systemd/system',
)
