mock_test_deps = [cmocka_dep, cuda_headers_dep, mock_headers_dep, threads_dep, dl_dep]
mock_test_lib = static_library('mock_test', 'driver.c', 'answers/table.c', dependencies: mock_test_deps)

answer_tables = custom_target(
  input: ['answers/measured.tsv', 'answers/expected.tsv'],
  output: 'tables.inc',
  command: [find_program('answers/embed'), '@INPUT@'],
  capture: true,
)
driver_answers = executable('driver_answers',
  'answers/main.c', 'answers/contexts.c', 'answers/copies.c', 'answers/graphs.c',
  'answers/graph_nodes.c', 'answers/host_memory.c', 'answers/memory.c', 'answers/other_calls.c',
  'answers/streams.c', answer_tables,
  link_with: mock_test_lib,
  dependencies: mock_test_deps,
)
test('driver answers', driver_answers, suite: 'mock', env: mock_env, depends: mock_lib, timeout: 120)
test('driver answers on a GPU', driver_answers, suite: 'hardware', is_parallel: false,
     env: {'PITCHCOPY_TEST_DRIVER': 'gpu'}, timeout: 120)

mock_behaviour = executable('mock_behaviour',
  'behaviour/main.c', 'behaviour/control.c', 'behaviour/deferral.c', 'behaviour/devices.c',
  'behaviour/graphs.c', 'behaviour/memory.c', 'behaviour/nodes.c', 'behaviour/sharing.c',
  'behaviour/threads.c',
  link_with: mock_test_lib,
  dependencies: mock_test_deps,
)
foreach group : ['control', 'deferral', 'devices', 'graphs', 'memory', 'nodes', 'sharing', 'threads']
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

runtime_table = custom_target(
  input: 'runtime/measured.tsv',
  output: 'runtime_table.inc',
  command: [find_program('answers/embed'), '@INPUT@'],
  capture: true,
)
foreach major, runtime : mock_runtimes
  runtime_deps = [mock_runtime_headers[major], cmocka_dep, mock_headers_dep, threads_dep, dl_dep]
  on_runtime = {'suite': ['mock', 'runtime-' + major, 'threads'], 'timeout': 120}
  runtime_answers = executable('runtime_answers_' + major,
    'runtime/main.c', 'runtime/copies.c', 'runtime/devices.c', 'runtime/memory.c',
    'runtime/streams.c', runtime_table,
    link_with: mock_test_lib,
    dependencies: runtime_deps,
  )
  runtime_env = mock_env + {'LD_PRELOAD': mock_env['LD_PRELOAD'] + ':' + runtime.full_path()}
  test('runtime @0@ answers'.format(major), runtime_answers, env: runtime_env,
       depends: [mock_lib, runtime], kwargs: on_runtime)
  test('runtime @0@ answers on a GPU'.format(major), runtime_answers, suite: 'hardware',
       is_parallel: false, env: {'PITCHCOPY_TEST_DRIVER': 'gpu'}, timeout: 120)

  runtime_behaviour = executable('runtime_behaviour_' + major, 'runtime/behaviour.c',
                                 link_with: runtime, dependencies: runtime_deps)
  test('runtime @0@ behaviour'.format(major), runtime_behaviour, env: runtime_env,
       depends: mock_lib, kwargs: on_runtime)

  # The script's own tools must not have the mock preloaded, so the program finds it by its path.
  planted_runtime = executable('planted_runtime_' + major, 'planted/runtime.c', link_with: runtime,
                               dependencies: mock_runtime_headers[major])
  test('planted bugs in runtime ' + major, find_program('planted/run-runtime'),
       args: planted_runtime, depends: mock_lib, suite: ['mock', 'runtime-' + major],
       env: {'LD_LIBRARY_PATH': fs.parent(mock_lib.full_path())})
endforeach

benchmark('mock speed',
  executable('mock_speed', 'speed.c', link_with: mock_test_lib, dependencies: mock_test_deps),
  suite: 'mock', env: mock_env, depends: mock_lib, verbose: true, timeout: 120)
