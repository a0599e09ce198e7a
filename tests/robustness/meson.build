on_mock = {'suite': 'robustness', 'env': emulation_env, 'depends': mock_targets, 'timeout': 600}
gpu_env = {'PITCHCOPY_TEST_DRIVER': 'gpu'}

# Optimised in every build, since it visits each of many gigabytes.
size = executable('size', 'size.c', 'vast.c', dependencies: test_support_dep,
                  override_options: ['optimization=3'])
test('size', size, kwargs: on_mock)
test('size on a GPU', size, env: gpu_env, kwargs: on_gpu)

soak = executable('soak', 'soak.c', many_cpus_source, dependencies: test_support_dep)
test('soak', soak, kwargs: on_mock + {'suite': ['robustness', 'threads']})
test('soak on a GPU', soak, env: gpu_env, kwargs: on_gpu)

driver_symbols = []
foreach line : fs.read(meson.project_source_root() / 'src/backends/cuda/driver/symbols.hpp').split('\n')
  if line.strip().startswith('X(cu')
    driver_symbols += line.split('(')[1].split(',')[0]
  endif
endforeach

scenarios = static_library('scenarios', 'fault.c', 'interpose.cpp', 'scenarios.c', 'steps.c',
                           many_cpus_source, dependencies: test_support_dep)
with_scenarios = {'link_whole': scenarios, 'dependencies': test_support_dep}
fail_every_call = executable('fail_every_call', 'fail_every_call.c', kwargs: with_scenarios)
test('fail every call', fail_every_call, args: driver_symbols, kwargs: on_mock)

without_a_symbol = executable('without_a_symbol', 'without_a_symbol.c', kwargs: with_scenarios)
# The shell itself must not be given the mock, or a sanitizer.
without_preload = {}
foreach name, value : emulation_env
  if name != 'LD_PRELOAD'
    without_preload += {name: value}
  endif
endforeach
test('each symbol missing', find_program('each-symbol-missing'),
     args: [mock_drop_symbol.full_path(), mock_lib.full_path(), emulation_env['LD_PRELOAD'],
            without_a_symbol, driver_symbols],
     kwargs: on_mock + {'env': without_preload})

foreach name : ['around_main', 'life']
  program = executable(name, name + '.c', 'round_trip.c', dependencies: test_support_dep)
  test(name, program, kwargs: on_mock)
  test(name + ' on a GPU', program, env: gpu_env, kwargs: on_gpu)
endforeach

reopening = executable('reopening', 'reopening.c', dependencies: [cmocka_dep, dl_dep],
                       include_directories: [public_include, include_directories('..')])
test('reopening', reopening, args: pitchcopy_lib, kwargs: on_mock)
test('reopening on a GPU', reopening, args: pitchcopy_lib, env: gpu_env, kwargs: on_gpu)

test('limits', executable('limits', 'limits.c', dependencies: test_support_dep), kwargs: on_mock)
