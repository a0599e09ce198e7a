project('consumer', 'c')
executable('consumer', 'main.c', dependencies: dependency('pitchcopy', version: '>=1.0'))
