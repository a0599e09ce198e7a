mock_test_deps = [cmocka_dep, cuda_headers_dep, mock_headers_dep, threads_dep, dl_dep]
# CMocka gives every test a state, which these do not use.
mock_test_args = ['-Wno-unused-parameter']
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
  c_args: mock_test_args,
  link_with: mock_test_lib,
  dependencies: mock_test_deps,
)
test('driver answers', driver_answers, suite: 'mock', env: mock_env, depends: mock_lib, timeout: 120)
test('driver answers on a GPU', driver_answers, suite: 'hardware', is_parallel: false,
     env: {'PITCHCOPY_TEST_DRIVER': 'gpu'}, timeout: 120)
