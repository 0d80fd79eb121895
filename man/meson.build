pages = {}
programs = {'enactl.1': enactl}
if get_option('daemon')
  pages += {'enad.conf.5': sample_config}
  programs += {'enad.8': enad, 'enad-web.8': enad_web}
endif

if not meson.is_cross_build()
  pages += programs
else
  emulator = find_program('qemu-' + host_machine.cpu_family(), native: true, required: false)
  if emulator.found()
    foreach page, program : programs
      pages += {page: [emulator, program]}
    endforeach
  else
    warning('The programs\' man pages are made from --help, which needs qemu-user')
  endif
endif

generate = find_program('generate.py')
foreach page, source : pages
  custom_target(
    page,
    input: page + '.in',
    output: page,
    command: [generate, meson.project_version(), '@INPUT@', source],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
  )
endforeach
