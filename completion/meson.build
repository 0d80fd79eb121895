completions = get_option('datadir') / 'bash-completion/completions'
foreach program : ['enad', 'enad-web', 'enactl']
  install_data('enad.bash', rename: program, install_dir: completions)
endforeach
