subdir('overlap')
subdir('host')
subdir('core')
