subdir('overlap')
subdir('host')
subdir('core')
subdir('bench')
