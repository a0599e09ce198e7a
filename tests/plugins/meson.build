faulty_plugin = shared_module('faulty', 'faulty.c',
  include_directories: example_include,
  dependencies: [plugin_dep, threads_dep, dl_dep],
  gnu_symbol_visibility: 'hidden',
)
plugin_tests_dep = declare_dependency(
  link_with: static_library('plugin_tests', 'common.c', dependencies: test_support_dep),
  dependencies: test_support_dep,
)
two_devices = {'PITCHCOPY_MOCK_DEVICES': '2'}
threaded = ['plugins', 'threads']

test('loading', executable('loading', 'loading.c', dependencies: plugin_tests_dep),
  env: mock_env + {'EXAMPLE_PLUGIN': example_plugin.full_path(),
                   'FAULTY_PLUGIN': faulty_plugin.full_path()},
  depends: mock_targets + [example_plugin, faulty_plugin],
  suite: threaded,
)

# As TAP, finding no device is an error and not a skip.
as_tap = {'protocol': 'tap', 'timeout': 300}
test('CUDA conforms without kernels', conformance, env: mock_env + two_devices,
     depends: mock_targets, suite: 'plugins', kwargs: as_tap)
if is_variable('emulation_lib')
  test('CUDA conforms', conformance, env: emulation_env + two_devices, depends: mock_targets,
       suite: 'plugins', kwargs: as_tap)
endif
test('the example conforms', conformance, args: example_plugin, suite: threaded, kwargs: as_tap)

# Each fault of faulty.c, and a check that must catch it.
foreach fault, check : {
  'assumes_transfer_size': 'run takes larger transfers',
  'forgets_async': 'device to device: async',
  'ignores_flips': 'pinned to device: strided',
  'ignores_offsets': 'device to device: indexed plan',
  'lacks_run': 'init fills a larger table',
  'overruns_text': 'a description fits its buffer',
  'rounds_bounds_up': 'pinned bounds are exact',
  'takes_any_abi': 'init declines a newer ABI',
  'writes_between_rows': 'pageable to device: 2D',
}
  test('conformance catches ' + fault, find_program('catches_fault.sh'),
       args: [conformance, faulty_plugin, fault, check], suite: 'plugins', timeout: 300)
endforeach

if not hip_found
  subdir_done()
endif

hip_env = mock_env + two_devices + {'HIP_PLUGIN': hip_plugin.full_path()}
hip_targets = mock_targets + hip_plugin
preloading_hip = hip_env['LD_PRELOAD'] + ':'

test('HIP conforms', conformance, args: hip_plugin,
     env: hip_env + {'LD_PRELOAD': preloading_hip + hip_mock_lib.full_path()},
     depends: hip_targets + hip_mock_lib, suite: threaded, kwargs: as_tap)

foreach name : ['hip_arrays', 'hip_copies', 'hip_graphs']
  test(name, executable(name, name + '.c', dependencies: [plugin_tests_dep, hip_mock_dep]),
       env: hip_env, depends: hip_targets, suite: 'plugins')
endforeach

subdir('broken_runtime')
hip_runtimes = executable('hip_runtimes', 'hip_runtimes.c', dependencies: plugin_tests_dep)
foreach name, runtime : {
  'the_real_runtime_with_no_gpu': {},
  'a_runtime_that_cannot_be_opened': {'LD_LIBRARY_PATH': broken_runtime_folder},
  'a_runtime_without_graphs': {'LD_PRELOAD': preloading_hip + hip_mock_without_graphs.full_path()},
}
  test('HIP with ' + name, hip_runtimes, env: hip_env + runtime + {'PITCHCOPY_TEST_FILTER': name},
       depends: hip_targets + (runtime.has_key('LD_PRELOAD') ? [hip_mock_without_graphs] : []),
       suite: 'plugins')
endforeach
