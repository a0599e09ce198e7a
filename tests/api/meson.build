# These run on the mock with the emulated kernels and without them, and from ../hardware on a GPU.
driver_programs = {}
foreach name : [
  'allowed_overlap',
  'arrays',
  'bad_parameters',
  'bounds',
  'capture',
  'contexts',
  'deferred',
  'device_indices',
  'explained_calls',
  'far_apart',
  'first_use',
  'footprint',
  'graph_cycles',
  'graphs',
  'host_indices',
  'host_numa',
  'kernel_shapes',
  'lists',
  'many_axes',
  'no_hidden_waits',
  'ordering',
  'permutations',
  'plan_cycles',
  'plans',
  'random_copies',
  'random_plans',
  'refused_kernels',
  'registered_memory',
  'reported',
  'resources',
  'routes',
  'sparse_pinned',
  'staging',
  'threads',
  'two_devices',
  'virtual_memory',
]
  threaded = name in ['deferred', 'no_hidden_waits', 'ordering', 'sparse_pinned', 'staging', 'threads']
  program = executable(name, name + '.c', threaded ? many_cpus_source : [],
                       dependencies: test_support_dep)
  driver_programs += {name: program}
  on_mock = {'depends': mock_targets, 'timeout': 600}
  test(name + ' without kernels', program, env: mock_env, kwargs: on_mock,
       suite: name == 'threads' ? ['driver', 'threads'] : 'driver')
  if is_variable('emulation_lib')
    test(name, program, env: emulation_env, kwargs: on_mock,
         suite: threaded ? ['driver', 'threads'] : 'driver')
  endif
endforeach

missing_symbol = executable('missing_symbol', 'missing_symbol.c', dependencies: test_support_dep)
foreach symbol, lacking : mock_without
  preload = emulation_env['LD_PRELOAD'].replace(mock_lib.full_path(), lacking.full_path())
  test('a driver without ' + symbol, missing_symbol, args: symbol, suite: 'driver',
       env: emulation_env + {'LD_PRELOAD': preload}, depends: [lacking, mock_targets], timeout: 120)
endforeach

if is_variable('emulation_lib') and cc.has_header('nvtx3/nvToolsExt.h', args: cuda_header_args)
  profiler = shared_module('profiler', 'nvtx_ranges.c', c_args: '-DAS_PROFILER',
                           dependencies: cuda_headers_dep)
  test('nvtx_ranges', executable('nvtx_ranges', 'nvtx_ranges.c', dependencies: test_support_dep),
       env: emulation_env + {'NVTX_INJECTION64_PATH': profiler.full_path()},
       depends: [profiler, mock_targets], suite: 'driver')
endif

layouts = executable('layouts', 'layouts.c', dependencies: test_support_dep)
no_driver = executable('no_driver', 'no_driver.c', dependencies: test_support_dep)
test('layouts', layouts, suite: 'driver')
test('no driver', no_driver, args: 'absent', suite: 'driver', timeout: 120)
test('bad_parameters with no driver', driver_programs['bad_parameters'], args: '--no-driver',
     suite: 'driver')

# The stub's SONAME is the driver's, so preloading it makes it the only driver.
stub_folder = cuda_root / 'lib64/stubs'
if not fs.exists(stub_folder)
  stub_folder = cuda_target / 'lib/stubs'
endif
if fs.exists(stub_folder / 'libcuda.so')
  test('the stub alone', no_driver, args: 'stub', suite: 'driver', timeout: 120,
       env: {'LD_PRELOAD': ':'.join(sanitizer_preload + [stub_folder / 'libcuda.so'])})
  test('the stub first on the library path', driver_programs['first_use'], suite: 'driver',
       depends: mock_lib, timeout: 120,
       env: {
         'LD_LIBRARY_PATH': stub_folder + ':' + fs.parent(mock_lib.full_path()),
         'PITCHCOPY_TEST_DRIVER': 'mock',
         'PITCHCOPY_TEST_FILTER': 'a_child_may_use_the_gpu*',
       })
endif
