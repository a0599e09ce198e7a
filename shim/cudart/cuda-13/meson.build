# Builds the stand-in for `major` from the headers in `folder`. cuda-12 has a link to this file.
runtime_lists = [
  custom_target(output: 'runtime_declined.inc', input: runtime_listing, capture: true,
                command: [list_names, 'runtime', folder, '@INPUT@']),
  custom_target(output: 'errors.inc', capture: true, command: [list_names, 'errors', folder]),
]
runtime_map = configure_file(input: runtime_exports, output: 'exports.map',
                             configuration: {'major': major})
runtime_archive = static_library('cudart_static', runtime_sources, runtime_lists,
  include_directories: runtime_include,
  dependencies: mock_runtime_headers[major],
  cpp_args: mock_args,
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
  install: true,
  install_tag: 'runtime', # so that the wheel has it
  install_dir: mock_install_dir / ('cuda-' + major),
)
mock_runtimes += {major: shared_library('cudart',
  link_whole: runtime_archive,
  dependencies: [threads_dep, dl_dep],
  soversion: major,
  link_args: ['-Wl,--version-script=' + meson.current_build_dir() / 'exports.map',
              '-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions'],
  link_depends: runtime_map,
  install: true,
  install_dir: mock_install_dir / ('cuda-' + major),
)}
