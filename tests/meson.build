subdir('unit')
subdir('bench')
subdir('soak')
subdir('faults')
