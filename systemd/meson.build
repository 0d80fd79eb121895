directories = {
  'bindir': get_option('prefix') / get_option('bindir'),
  'datadir': get_option('prefix') / get_option('datadir'),
}
sample_config = files('enad.conf')

# systemd looks in lib whatever the architecture's libdir is.
foreach unit : ['enad.service', 'enad-web.service']
  configure_file(
    input: unit + '.in',
    output: unit,
    configuration: directories,
    install_dir: 'lib/systemd/system',
  )
endforeach
install_data('enad.socket', 'enad-files.service', install_dir: 'lib/systemd/system')
install_data('enad.sysusers', rename: 'enad.conf', install_dir: 'lib/sysusers.d')
configure_file(
  input: 'enad.tmpfiles.in',
  output: 'enad.conf',
  configuration: directories,
  install_dir: 'lib/tmpfiles.d',
)
# Not straight into /etc, where a second install would overwrite the operator's settings.
install_data(sample_config, install_dir: get_option('datadir') / 'enad')
meson.add_install_script('register')
