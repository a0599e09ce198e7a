mock_headers_dep = declare_dependency(include_directories: include_directories('include'))
install_headers('include/pitchcopy/mock.h', subdir: 'pitchcopy')

subdir('cuda')
subdir('hip')
