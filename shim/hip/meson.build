hip_header_args = ['-D__HIP_PLATFORM_AMD__', '-D__HIP_DISABLE_CPP_FUNCTIONS__']
hip_found = wanted['hip'].allowed() and cc.compiles(
  '''#include <hip/hip_runtime_api.h>
     #include <hsa/hsa.h>
     _Static_assert(HIP_VERSION_MAJOR == 5 || HIP_VERSION_MAJOR == 6, "");''',
  args: hip_header_args,
  name: 'the headers of HIP 5 or 6',
)
wanted['hip'].require(hip_found, error_message: 'no headers of HIP 5 or 6 (Debian: libamdhip64-dev)')
if not hip_found
  subdir_done()
endif
hip_headers_dep = declare_dependency(compile_args: hip_header_args)

hip_face_lib = static_library('hip_face',
  'copy.cpp', 'graphs.cpp', 'memory.cpp', 'state.cpp', 'streams.cpp',
  dependencies: [cuda_headers_dep, hip_headers_dep],
  pic: true,
  build_by_default: false,
)

# HIP 7 stands for any version that the plugin does not know. Each version script hides the
# library's copy of the CUDA mock, so the two drivers share no memory.
hip_mocks = {}
foreach name, release : {
  'amdhip64': {'version': 50221153, 'exports': 'hip5.map', 'file': {'soversion': '5'}},
  'amdhip64.so': {'version': 60241134, 'exports': 'exports.map', 'file': {'name_suffix': '6'}},
  'amdhip64-7': {'version': 70000000, 'exports': 'exports.map', 'file': {}},
  'amdhip64-without-graphs': {'version': 50221153, 'exports': 'without_graphs.map', 'file': {}},
}
  hip_mocks += {name: shared_library(name, 'release.cpp',
    kwargs: release['file'],
    cpp_args: '-DPC_HIP_MOCK_VERSION=@0@'.format(release['version']),
    objects: mock_lib.extract_all_objects(recursive: true),
    link_whole: hip_face_lib,
    dependencies: [cuda_headers_dep, hip_headers_dep, threads_dep, dl_dep],
    link_args: ['-Wl,--version-script=' + meson.current_source_dir() / release['exports'],
                '-Wl,-z,nodelete'],
    link_depends: release['exports'],
    build_by_default: cmocka_dep.found(),
  )}
endforeach
# Two targets of one folder cannot share a name, hence the odd spelling of libamdhip64.so.6.
hip_mock_by_major = {'5': hip_mocks['amdhip64'], '6': hip_mocks['amdhip64.so']}
hip_mock_headers_dep = declare_dependency(
  include_directories: include_directories('.'),
  dependencies: hip_headers_dep,
)
