subdir('overlap')
subdir('host')
