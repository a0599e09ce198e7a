# Not every system has the static C++ runtime. Without it, `pitchcopy run` only starts later.
executable('pitchcopy',
  'main.cpp', '../command/launch.cpp', '../command/run.cpp', '../../bench/harness/arguments.cpp',
  include_directories: [src_include, include_directories('..', '../../bench')],
  cpp_args: libdir_define,
  link_args: ['-Wl,--gc-sections',
              cxx.get_supported_link_arguments('-static-libstdc++', '-static-libgcc')],
  install: true,
  install_dir: bindir,
)
