completions = get_option('datadir') / 'bash-completion/completions'
foreach program : get_option('daemon') ? ['enad', 'enad-web', 'enactl'] : ['enactl']
  install_data('enad.bash', rename: program, install_dir: completions)
endforeach
