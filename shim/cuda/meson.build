mock_sources = files(
  'calls/control.cpp',
  'calls/dispatch.cpp',
  'calls/exports.cpp',
  'calls/faults.cpp',
  'calls/first_forms.cpp',
  'calls/functions.cpp',
  'calls/lock.cpp',
  'calls/objects.cpp',
  'calls/origin.cpp',
  'calls/refusal.cpp',
  'calls/resources.cpp',
  'calls/results.cpp',
  'calls/runtimes.cpp',
  'calls/settings.cpp',
  'devices/context.cpp',
  'devices/context_calls.cpp',
  'devices/device.cpp',
  'devices/tooling.cpp',
  'graphs/capture.cpp',
  'graphs/edges.cpp',
  'graphs/executable.cpp',
  'graphs/graph.cpp',
  'graphs/memory_nodes.cpp',
  'graphs/nodes.cpp',
  'graphs/tagged_nodes.cpp',
  'graphs/user_object.cpp',
  'kernels/launch.cpp',
  'kernels/module.cpp',
  'memory/allocate.cpp',
  'memory/allocation.cpp',
  'memory/array.cpp',
  'memory/batch.cpp',
  'memory/copy.cpp',
  'memory/copy_calls.cpp',
  'memory/fill.cpp',
  'memory/ipc.cpp',
  'memory/location.cpp',
  'memory/managed.cpp',
  'memory/pages.cpp',
  'memory/pointer.cpp',
  'memory/pool.cpp',
  'memory/region.cpp',
  'memory/texture.cpp',
  'memory/virtual_range.cpp',
  'streams/callbacks.cpp',
  'streams/event.cpp',
  'streams/queue.cpp',
  'streams/stream.cpp',
  'streams/word.cpp',
)

mock_declined = custom_target(
  input: 'calls/functions.inc',
  output: 'declined.inc',
  command: [list_names, 'driver', mock_cuda_folder, '@INPUT@'],
  depend_files: mock_cuda_folder / 'cuda.h',
  capture: true,
)

# A C caller may pass any number as an enumeration, and is owed a refusal. The other two checks
# need a part of Clang's runtime that C programs lack.
mock_args = []
if get_option('b_sanitize').contains('undefined')
  mock_args = cxx.get_supported_arguments('-fno-sanitize=enum', '-fno-sanitize=vptr',
                                          '-fno-sanitize=function')
endif

# Never on the library path, where it would shadow a real driver.
mock_install_dir = libdir / 'pitchcopy/mock'
mock_lib = shared_library('cuda', mock_sources, mock_declined,
  soversion: '1',
  dependencies: [mock_headers_dep, mock_cuda_dep, threads_dep, dl_dep],
  cpp_args: mock_args,
  gnu_symbol_visibility: 'inlineshidden',
  # Bound at link time, the fuzzers' table of functions survives drop-symbol.
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
              '-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions'],
  link_depends: 'exports.map',
  install: true,
  install_dir: mock_install_dir,
)
pkgconfig.generate(
  name: 'pitchcopy-mock',
  description: 'A mock CUDA driver, for LD_PRELOAD',
  version: meson.project_version(),
  variables: ['driver=' + '${prefix}' / mock_install_dir / 'libcuda.so.1'],
)

mock_drop_symbol = find_program('drop-symbol')
mock_without = {}
foreach symbol : ['cuMemcpy3D_v2', 'cuMemcpy2D_v2', 'cuMemcpy3DAsync_v2', 'cuMemcpy2DAsync_v2',
                  'cuModuleLoadData']
  mock_without += {symbol: custom_target(
    input: mock_lib,
    output: 'libcuda-without-@0@.so'.format(symbol),
    command: [mock_drop_symbol, '@INPUT@', symbol, '@OUTPUT@'],
    build_by_default: cmocka_dep.found(),
  )}
endforeach
