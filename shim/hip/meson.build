hip_header_args = ['-D__HIP_PLATFORM_AMD__', '-D__HIP_DISABLE_CPP_FUNCTIONS__']
hip_found = wanted['hip'].allowed() and cc.compiles(
  '''#include <hip/hip_runtime_api.h>
     #include <hsa/hsa.h>
     _Static_assert(HIP_VERSION_MAJOR == 5, "");''',
  args: hip_header_args,
  name: 'the headers of HIP 5',
)
wanted['hip'].require(hip_found, error_message: 'no headers of HIP 5 (Debian: libamdhip64-dev)')
if not hip_found
  subdir_done()
endif
hip_headers_dep = declare_dependency(compile_args: hip_header_args)

# The version script hides its copy of the CUDA mock, so the two drivers share no memory.
hip_mock_lib = shared_library('amdhip64',
  'copy.cpp', 'graphs.cpp', 'memory.cpp', 'state.cpp', 'streams.cpp',
  objects: mock_lib.extract_all_objects(recursive: true),
  dependencies: [cuda_headers_dep, hip_headers_dep, threads_dep, dl_dep],
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
              '-Wl,-z,nodelete'],
  link_depends: 'exports.map',
  soversion: '5',
  build_by_default: cmocka_dep.found(),
)
hip_mock_dep = declare_dependency(
  link_with: hip_mock_lib,
  include_directories: include_directories('.'),
  dependencies: hip_headers_dep,
)

hip_mock_without_graphs = shared_library('amdhip64-without-graphs',
  objects: hip_mock_lib.extract_all_objects(recursive: true),
  dependencies: [threads_dep, dl_dep],
  link_language: 'cpp',
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'without_graphs.map',
              '-Wl,-soname,libamdhip64.so.5'],
  link_depends: 'without_graphs.map',
  build_by_default: cmocka_dep.found(),
)
