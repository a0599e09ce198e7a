project('pitchcopy', 'c', 'cpp',
  version: '1.1.0',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'cpp_std=c++20', 'buildtype=release', 'warning_level=2'],
)

fs = import('fs')
pkgconfig = import('pkgconfig')
cc = meson.get_compiler('c')
cxx = meson.get_compiler('cpp')

add_project_arguments('-D_GNU_SOURCE', language: ['c', 'cpp'])
# In a unity build, one file's private names would count as shadowed by the next file's variables.
if get_option('unity') == 'off'
  add_project_arguments('-Wshadow', language: ['c', 'cpp'])
endif
if get_option('fuzz')
  if cxx.get_id() != 'clang' or not get_option('b_sanitize').contains('address')
    error('-Dfuzz=true needs Clang, and -Db_sanitize=address for the coverage hooks')
  endif
  # Edge counters alone, which are cheap enough for the tests to share the build.
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-coverage=trace-cmp,stack-depth',
                        language: ['c', 'cpp'])
endif

threads_dep = dependency('threads')
dl_dep = dependency('dl')

# A subproject builds the library alone, and whatever else is enabled by name.
wanted = {}
foreach part : ['tests', 'tools', 'examples', 'hip', 'mpi', 'fortran']
  wanted += {part: get_option(part).disable_auto_if(meson.is_subproject())}
endforeach
library_alone = meson.is_subproject()
foreach _, feature : wanted
  library_alone = library_alone and feature.disabled()
endforeach
cmocka_dep = dependency('cmocka', required: wanted['tests'])

cuda_root = get_option('toolkit')
nvcc = find_program(cuda_root == '' ? ['nvcc', '/usr/local/cuda/bin/nvcc'] : cuda_root / 'bin/nvcc',
                    required: get_option('kernels'))
cuda_roots = [cuda_root]
if cuda_root == ''
  # The nvcc on PATH may be a link or a wrapper, with no headers beside it.
  cuda_roots = (nvcc.found() ? [fs.parent(fs.parent(nvcc.full_path()))] : []) + ['/usr/local/cuda']
endif
cuda_header_args = []
foreach root : cuda_roots
  # conda-forge's Toolkit has its files under targets/ alone. There, Arm servers are "sbsa".
  cuda_target = root / 'targets' / host_machine.cpu_family() + '-linux'
  if host_machine.cpu_family() == 'aarch64' and not fs.exists(cuda_target / 'include/cuda.h')
    cuda_target = root / 'targets/sbsa-linux'
  endif
  folder = (fs.exists(root / 'include/cuda.h') ? root : cuda_target) / 'include'
  if fs.exists(folder / 'cuda.h')
    cuda_root = root
    # Naming /usr/include again would break the C++ library's #include_next.
    cuda_header_args = root == '/usr' ? [] : ['-isystem', folder]
    break
  endif
endforeach
if not cc.has_header_symbol('cuda.h', 'cuCtxGetId', args: cuda_header_args)
  error('no cuda.h of CUDA 12 or later in @0@: name the Toolkit with -Dtoolkit'.format(cuda_roots))
endif
cuda_headers_dep = declare_dependency(compile_args: cuda_header_args)

# Programs and libraries are installed in these, and find each other by relative paths, so that an
# installation can be moved.
bindir = get_option('bindir')
libdir = get_option('libdir')
bindir_to_libdir = get_option('prefix') / libdir
in_python_package = get_option('python_package')
if in_python_package
  # In a wheel, bindir is the scripts folder and datadir is its parent. The command could not find
  # site-packages from there without starting Python, so its files are not in the package.
  libdir = get_option('datadir') / 'libexec/pitchcopy'
  bindir_to_libdir = '../libexec/pitchcopy'
elif not fs.is_absolute(bindir) and not fs.is_absolute(libdir)
  bindir_to_libdir = libdir
  foreach _ : bindir.split('/')
    bindir_to_libdir = '..' / bindir_to_libdir
  endforeach
endif

public_include = include_directories('include')
install_subdir('include', install_dir: get_option('includedir'), strip_directory: true)

subdir('src')
subdir('packaging')
subdir('bindings/mpi')
subdir('bindings/fortran')

if library_alone
  subdir_done()
endif

subdir('shim')
if not in_python_package
  subdir('plugins')
endif
subdir('bench')
subdir('bench/preload')
subdir('tools')
subdir('examples')
if wanted['tests'].allowed()
  subdir('abi')
endif
# The demo runs the emulated kernels, and must not need CMocka.
subdir(cmocka_dep.found() ? 'tests' : 'tests/emulation')
