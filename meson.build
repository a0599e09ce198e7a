project('pitchcopy', 'c', 'cpp',
  version: '1.0.0',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'cpp_std=c++20', 'buildtype=release', 'warning_level=2'],
)

fs = import('fs')
pkgconfig = import('pkgconfig')
cc = meson.get_compiler('c')
cxx = meson.get_compiler('cpp')

add_project_arguments('-Wshadow', '-D_GNU_SOURCE', language: ['c', 'cpp'])

threads_dep = dependency('threads')
dl_dep = dependency('dl')
cmocka_dep = dependency('cmocka', required: get_option('tests'))

cuda_root = get_option('cuda_root')
nvcc = find_program(cuda_root == '' ? ['nvcc', '/usr/local/cuda/bin/nvcc'] : cuda_root / 'bin/nvcc',
                    required: get_option('kernels'))
if cuda_root == ''
  cuda_root = nvcc.found() ? fs.parent(fs.parent(nvcc.full_path())) : '/usr/local/cuda'
endif
cuda_header_args = []
foreach folder : ['include', 'targets' / host_machine.cpu_family() + '-linux/include']
  if cuda_header_args == [] and cuda_root != '/usr' and fs.exists(cuda_root / folder / 'cuda.h')
    cuda_header_args = ['-isystem', cuda_root / folder]
  endif
endforeach
if not cc.has_header_symbol('cuda.h', 'cuCtxGetId', args: cuda_header_args)
  error('no cuda.h of CUDA 12 or later in @0@: name the Toolkit with -Dcuda_root'.format(cuda_root))
endif
cuda_headers_dep = declare_dependency(compile_args: cuda_header_args)

public_include = include_directories('include')
install_subdir('include', install_dir: get_option('includedir'), strip_directory: true)

subdir('src')
subdir('shim')
subdir('plugins')
subdir('abi')
subdir('bench')
subdir('tools')
subdir('examples')
if cmocka_dep.found()
  subdir('tests')
endif
