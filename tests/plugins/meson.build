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

hip_tests = {}
foreach name : ['hip_arrays', 'hip_copies', 'hip_graphs']
  hip_tests += {name: static_library(name, name + '.c',
                                     dependencies: [plugin_tests_dep, hip_mock_headers_dep])}
endforeach

foreach major, runtime : hip_mock_by_major
  test('HIP @0@ conforms'.format(major), conformance, args: hip_plugin,
       env: hip_env + {'LD_PRELOAD': preloading_hip + runtime.full_path()},
       depends: hip_targets + runtime, suite: threaded, kwargs: as_tap)
  foreach name, tests : hip_tests
    program = executable(name + '_' + major, link_whole: tests, link_with: runtime,
                         link_language: 'c', dependencies: plugin_tests_dep)
    test(name + ' on HIP ' + major, program, depends: hip_targets, suite: 'plugins',
         env: hip_env + {'HIP_RUNTIME': 'runtime: libamdhip64.so.' + major})
  endforeach
endforeach

subdir('broken_runtime')
# Meson would put a library that a test depends on in its search path, so this stands between.
hip_mocks_built = custom_target('hip_mocks_built', output: 'hip_mocks_built', capture: true,
  command: 'true',
  depends: [hip_mocks['amdhip64.so'], hip_mocks['amdhip64-7'], hip_mocks['amdhip64-without-graphs']],
  build_by_default: true,
)
hip_env += {
  'HIP_6': hip_mocks['amdhip64.so'].full_path(),
  'HIP_7': hip_mocks['amdhip64-7'].full_path(),
}
without_graphs = hip_mocks['amdhip64-without-graphs'].full_path()
hip_runtimes = executable('hip_runtimes', 'hip_runtimes.c', dependencies: plugin_tests_dep)
foreach name, runtime : {
  'the_real_runtime_with_no_gpu': {},
  'a_runtime_that_cannot_be_opened': {'LD_LIBRARY_PATH': broken_runtime_folder},
  'a_runtime_without_graphs': {'LD_PRELOAD': preloading_hip + without_graphs},
  'a_runtime_that_is_loaded_after_the_first_copy': {},
  'a_runtime_that_is_loaded_after_none_was_found': {'LD_LIBRARY_PATH': broken_runtime_folder},
  'a_runtime_of_an_unknown_version': {},
  'two_runtimes': {},
}
  test('HIP with ' + name, hip_runtimes, env: hip_env + runtime + {'PITCHCOPY_TEST_FILTER': name},
       depends: hip_targets + hip_mocks_built, suite: 'plugins')
endforeach
