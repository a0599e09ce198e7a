mpi_dep = dependency(get_option('mpi_packages'), required: wanted['mpi'], include_type: 'system')
if not mpi_dep.found()
  subdir_done()
endif
# Keeps mpi.h from pulling in the C++ bindings that MPI 3 removed.
mpi_c_only_args = ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX']
mpi_include = include_directories('include')

# It copies through the public interface alone, and takes from the core only its failures' text.
pitchcopy_mpi_lib = shared_library('pitchcopy-mpi',
  'src/api.cpp', 'src/cache.cpp', 'src/contents.cpp', 'src/decode.cpp', 'src/layout.cpp',
  'src/packing.cpp', failure_sources,
  cpp_args: mpi_c_only_args,
  include_directories: mpi_include,
  dependencies: [pitchcopy_dep, internal_dep, mpi_dep],
  gnu_symbol_visibility: 'inlineshidden',
  # MPI calls back into it whenever a datatype is freed, so it is never unloaded.
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
              '-Wl,-z,nodelete'],
  link_depends: 'exports.map',
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)
install_headers('include/pitchcopy/mpi.h', subdir: 'pitchcopy')
pitchcopy_mpi_dep = declare_dependency(
  link_with: pitchcopy_mpi_lib,
  compile_args: mpi_c_only_args,
  include_directories: mpi_include,
  dependencies: [pitchcopy_dep, mpi_dep],
)
meson.override_dependency('pitchcopy-mpi', pitchcopy_mpi_dep)
pkgconfig.generate(
  name: 'pitchcopy-mpi',
  description: 'MPI_Pack and MPI_Unpack for host or GPU memory',
  libraries: ['-L${libdir}', '-lpitchcopy-mpi'],
  requires: ['pitchcopy', mpi_dep.name()],
  extra_cflags: mpi_c_only_args,
)
