completions = get_option('datadir') / 'bash-completion/completions'
install_data('enad.bash', 'enad.bash', rename: ['enad', 'enactl'], install_dir: completions)
