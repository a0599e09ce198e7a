fortran_found = add_languages('fortran', required: wanted['fortran'], native: false)
if fortran_found
  fortran = meson.get_compiler('fortran')
  fortran_found = fortran.get_id() == 'gcc' and fortran.version().version_compare('>=12')
endif
wanted['fortran'].require(fortran_found, error_message: 'the module needs gfortran 12 or later')
if not fortran_found
  subdir_done()
endif

# ISO_Fortran_binding.h belongs to the Fortran compiler, which need not be the C++ compiler's twin.
fortran_headers = run_command(fortran.cmd_array(), '-print-file-name=include', check: true)
# Likewise, the sanitizers' runtime is the C++ compiler's.
fortran_args = ['-std=f2018', '-fno-sanitize=all']

pitchcopy_fortran_lib = shared_library('pitchcopy-fortran',
  'src/pitchcopy.f90', 'src/assignment.cpp', 'src/boundary.cpp', 'src/copies.cpp',
  'src/devices.cpp', 'src/pointers.cpp', failure_sources,
  cpp_args: ['-idirafter', fortran_headers.stdout().strip()],
  fortran_args: fortran_args,
  include_directories: src_include,
  dependencies: pitchcopy_dep,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)
pitchcopy_fortran_dep = declare_dependency(link_with: pitchcopy_fortran_lib)
meson.override_dependency('pitchcopy-fortran', pitchcopy_fortran_dep)

# Meson has no way to install a compiled module but from the library's private folder.
custom_target('pitchcopy.mod',
  output: 'pitchcopy.mod',
  command: ['cp', pitchcopy_fortran_lib.full_path() + '.p/pitchcopy.mod', '@OUTPUT@'],
  depends: pitchcopy_fortran_lib,
  install: true,
  install_dir: libdir / 'pitchcopy/fortran',
)
pkgconfig.generate(
  name: 'pitchcopy-fortran',
  description: 'Copies of Fortran array sections between host and GPU memory',
  libraries: ['-L${libdir}', '-lpitchcopy-fortran'],
  requires: 'pitchcopy',
  extra_cflags: '-I${libdir}/pitchcopy/fortran',
)
