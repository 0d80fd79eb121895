subdir('unit')
subdir('bench')
subdir('soak')
