src_include = include_directories('.')
internal_dep = declare_dependency(
  include_directories: [public_include, src_include],
  dependencies: [threads_dep, dl_dep],
  # Each copy zeroes a dozen structs, and GCC's own choice, rep stos, is slow to start.
  compile_args: cxx.get_supported_arguments('-mstringop-strategy=libcall', '-fno-plt'),
)
layer_options = {
  'dependencies': internal_dep,
  'gnu_symbol_visibility': 'inlineshidden',
  'pic': true,
}

# Each folder adds its static libraries.
layers = []
subdir('core')
subdir('core/overlap')
subdir('threads')
subdir('gpu')
subdir('backends/host')
subdir('backends/cuda')
subdir('dispatch')
subdir('plan')
subdir('api')

version_script = meson.project_source_root() / 'abi/pitchcopy.map'
pitchcopy_lib = shared_library('pitchcopy',
  link_whole: layers,
  dependencies: [threads_dep, dl_dep],
  link_args: ['-Wl,--version-script=' + version_script, '-Wl,-z,nodelete'],
  link_depends: version_script,
  # A wheel holds no links, so there the file has the name that the loader looks for.
  kwargs: in_python_package ? {'soversion': '1'} : {'version': meson.project_version()},
  install: true,
  install_dir: libdir,
)
pitchcopy_dep = declare_dependency(link_with: pitchcopy_lib, include_directories: public_include)
meson.override_dependency('pitchcopy', pitchcopy_dep)

# The preload opens the library from its own folder, so it is built here and installed beside it.
# Its dlsym is in assembly, for the two processors that CUDA runs on.
pkgconfig_variables = []
if host_machine.cpu_family() in ['x86_64', 'aarch64'] and not library_alone
  subdir('preload')
  preload_lib = shared_library('pitchcopy-preload',
    link_whole: preload_parts,
    dependencies: [threads_dep, dl_dep],
    link_args: ['-Wl,--version-script=' + preload_exports, '-Wl,-Bsymbolic-functions',
                '-Wl,-z,nodelete', '-Wl,--as-needed'],
    link_depends: preload_exports,
    install: true,
    install_dir: libdir,
  )
  pkgconfig_variables += 'preload=${libdir}/libpitchcopy-preload.so'
endif

pkgconfig.generate(pitchcopy_lib,
  description: 'Checked, fast 2D, 3D and strided copies between host and GPU memory',
  variables: pkgconfig_variables,
)

# For unit tests and the tuning sweep, which reach beneath the C interface.
layers_dep = declare_dependency(link_with: layers, dependencies: internal_dep)
