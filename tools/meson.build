demo_program = executable('pitchcopy-demo', 'demo/main.cpp',
  dependencies: [harness_dep, pitchcopy_dep],
  build_by_default: not wanted['tools'].disabled(),
)

if cli11_dep.found()
  pitchcopy_program = executable('pitchcopy',
    'command/explain.cpp',
    'command/info.cpp',
    'command/main.cpp',
    'command/region.cpp',
    link_with: suites_lib,
    dependencies: [harness_dep, pitchcopy_dep, cli11_dep],
    override_options: parser_options,
    install: true,
    install_rpath: get_option('prefix') / get_option('libdir'),
  )
endif
