mock_test_deps = [cmocka_dep, cuda_headers_dep, mock_headers_dep, threads_dep, dl_dep]
mock_test_lib = static_library('mock_test', 'driver.c', dependencies: mock_test_deps)

answer_tables = custom_target(
  input: ['answers/measured.tsv', 'answers/expected.tsv'],
  output: 'tables.inc',
  command: [find_program('answers/embed'), '@INPUT@'],
  capture: true,
)
driver_answers = executable('driver_answers',
  'answers/main.c', 'answers/contexts.c', 'answers/copies.c', 'answers/graphs.c',
  'answers/memory.c', 'answers/streams.c', answer_tables,
  link_with: mock_test_lib,
  dependencies: mock_test_deps,
)
test('driver answers', driver_answers, suite: 'mock', env: mock_env, depends: mock_lib, timeout: 120)
test('driver answers on a GPU', driver_answers, suite: 'hardware', is_parallel: false,
     env: {'PITCHCOPY_TEST_DRIVER': 'gpu'}, timeout: 120)

mock_behaviour = executable('mock_behaviour',
  'behaviour/main.c', 'behaviour/control.c', 'behaviour/deferral.c', 'behaviour/devices.c',
  'behaviour/graphs.c', 'behaviour/memory.c', 'behaviour/threads.c',
  link_with: mock_test_lib,
  dependencies: mock_test_deps,
)
foreach group : ['control', 'deferral', 'devices', 'graphs', 'memory', 'threads']
  test('mock ' + group, mock_behaviour, args: group, env: mock_env, depends: mock_lib, timeout: 120,
       suite: group in ['deferral', 'graphs', 'threads'] ? ['mock', 'threads'] : 'mock')
endforeach

planted = []
foreach name : ['no_synchronisation', 'cpu_read', 'row_past_the_end', 'use_after_free', 'leak']
  planted += executable(name, 'planted' / name + '.c', link_with: mock_lib,
                        dependencies: cuda_headers_dep)
endforeach
# An empty path, because a real driver on it would come before the programs' own run path.
test('planted bugs', find_program('planted/run'), args: meson.current_build_dir(), suite: 'mock',
     env: {'LD_LIBRARY_PATH': ''}, depends: planted)

benchmark('mock speed',
  executable('mock_speed', 'speed.c', link_with: mock_test_lib, dependencies: mock_test_deps),
  suite: 'mock', env: mock_env, depends: mock_lib, verbose: true, timeout: 120)
