subdir('overlap')
