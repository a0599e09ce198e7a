# Written by hand, since Meson's cmake module would make every build need CMake.
cmake_folder = get_option('libdir') / 'cmake/pitchcopy'
way_to_prefix = '.'
foreach _ : cmake_folder.split('/')
  way_to_prefix += '/..'
endforeach
# Relative to the installed file where that can be, so that the prefix can be moved. A folder that
# is absolute stays so.
cmake_prefix = fs.is_absolute(cmake_folder) ? get_option('prefix') : way_to_prefix

foreach name : ['pitchcopyConfig.cmake', 'pitchcopyConfigVersion.cmake']
  configure_file(
    input: 'cmake' / name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'version': meson.project_version(),
      'include_folder': cmake_prefix / get_option('includedir'),
      'bin_folder': cmake_prefix / get_option('bindir'),
    },
    install_dir: cmake_folder,
  )
endforeach
