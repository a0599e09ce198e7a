demo_program = executable('pitchcopy-demo', 'demo/main.cpp',
  dependencies: [harness_dep, pitchcopy_dep],
  build_by_default: wanted['tools'].allowed() and not in_python_package,
)

if wanted['tools'].allowed()
  libdir_define = '-DPITCHCOPY_BINDIR_TO_LIBDIR="@0@"'.format(bindir_to_libdir)
  subdir('front')
  pitchcopy_program = executable('pitchcopy',
    'command/bench.cpp',
    'command/explain.cpp',
    'command/info.cpp',
    'command/launch.cpp',
    'command/main.cpp',
    'command/mock.cpp',
    'command/region.cpp',
    'command/run.cpp',
    include_directories: src_include,
    cpp_args: libdir_define,
    link_with: suites_lib,
    dependencies: [harness_dep, pitchcopy_dep],
    install: true,
    install_dir: libdir / 'pitchcopy',
    install_rpath: '$ORIGIN/..',
  )
endif
