runtime_sources = files(
  'array.cpp',
  'call.cpp',
  'context.cpp',
  'copy.cpp',
  'describe.cpp',
  'driver.cpp',
  'exports.cpp',
  'fill.cpp',
  'graphs.cpp',
  'kernels.cpp',
  'memory.cpp',
  'properties.cpp',
  'streams.cpp',
)
runtime_listing = files('functions.inc')
runtime_exports = files('exports.map.in')
runtime_include = include_directories('.')

# By major version: the stand-in, and the headers that it was built from.
mock_runtimes = {}
mock_runtime_headers = {}
foreach major, folder : cuda_header_folders
  # NVIDIA packages crt/ with the compiler, so the other version's may have to be the Toolkit's.
  header_args = folder == toolkit_headers ? cuda_header_args : ['-isystem', folder,
                                                                '-idirafter', toolkit_headers]
  if major in ['12', '13'] and fs.exists(folder / 'cuda_runtime_api.h') and cc.check_header(
      'cuda_runtime_api.h', args: header_args)
    mock_runtime_headers += {major: declare_dependency(compile_args: header_args)}
    # Meson wants a folder for each, as both have the same names.
    subdir('cuda-' + major)
  endif
endforeach
