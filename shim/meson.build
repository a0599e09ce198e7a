mock_headers_dep = declare_dependency(include_directories: include_directories('include'))
install_headers('include/pitchcopy/mock.h', subdir: 'pitchcopy')

# The folders of CUDA's headers, by major version: the Toolkit's, and perhaps another's.
cuda_header_folders = {}
toolkit_headers = cuda_header_args.get(1, '')
if toolkit_headers == ''
  # They are on the compiler's own search path.
  foreach word : run_command(cc.cmd_array(), '-M', '-include', 'cuda.h', '-x', 'c', '/dev/null',
                             check: true).stdout().split()
    toolkit_headers = word.endswith('/cuda.h') ? fs.parent(word) : toolkit_headers
  endforeach
endif
foreach folder : [get_option('other_cuda_headers'), toolkit_headers]
  if folder != ''
    if not fs.exists(folder / 'cuda.h')
      error('there is no cuda.h in ' + folder)
    endif
    cuda_major = cc.get_define('CUDA_VERSION',
                               prefix: '#include "@0@"'.format(folder / 'cuda.h')).substring(0, 2)
    cuda_header_folders += {cuda_major: folder}
  endif
endforeach

# The driver serves both runtimes, so it takes the later headers.
mock_cuda_folder = cuda_header_folders[cuda_header_folders.keys()[-1]]
mock_cuda_dep = mock_cuda_folder == toolkit_headers ? cuda_headers_dep : declare_dependency(
  compile_args: ['-isystem', mock_cuda_folder])

list_names = find_program('list-names.py')

subdir('cuda')
subdir('cudart')
subdir('redirect')
subdir('hip')
