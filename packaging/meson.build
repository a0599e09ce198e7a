# Written by hand, since Meson's cmake module would make every build need CMake.
cmake_folder = get_option('libdir') / 'cmake/pitchcopy'
include_folder = get_option('includedir')
if not fs.is_absolute(include_folder)
  # Relative to the installed file, so that the prefix can be moved.
  way_up = '.'
  foreach _ : cmake_folder.split('/')
    way_up += '/..'
  endforeach
  include_folder = (fs.is_absolute(cmake_folder) ? get_option('prefix') : way_up) / include_folder
endif

foreach name : ['pitchcopyConfig.cmake', 'pitchcopyConfigVersion.cmake']
  configure_file(
    input: 'cmake' / name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {'version': meson.project_version(), 'include_folder': include_folder},
    install_dir: cmake_folder,
  )
endforeach
