# On the mock, the programs shrink their workloads and say that the timings mean nothing.
on_mock = {'suite': 'tools', 'env': emulation_env, 'depends': mock_targets, 'timeout': 120}

if not wanted['tools'].disabled()
  test('demo', demo_program, kwargs: on_mock)
endif

if wanted['tools'].allowed()
  test('bench-harness',
    executable('harness_test', 'harness_test.cpp',
      link_with: sweep_lib,
      dependencies: [harness_dep, layers_dep, cmocka_dep],
    ),
    kwargs: on_mock,
  )

  quickly = ['--budget-ms=0', '--quiet']
  test('bench', pitchcopy_program, args: ['bench', quickly], kwargs: on_mock)
  test('bench-memory', pitchcopy_program, args: ['bench', '--suite=memory', quickly],
       kwargs: on_mock)
  test('sweep', sweep_program, args: ['--count=60', quickly], kwargs: on_mock)
  test('sweep-named', sweep_program, args: ['--shapes', '--views', '--blocking', quickly],
       kwargs: on_mock)

  # The preload is for the programs alone: a sanitizer's runtime would bring Python down.
  test('command', find_program('python3'),
    args: [files('command_test.py'), pitchcopy_program, sweep_program, pitchcopy_lib,
           mock_env['LD_PRELOAD']],
    depends: mock_targets,
    suite: 'tools',
    timeout: 120,
  )
endif

test('permutation-cases', find_program('python3'), args: ['-B', files('permutation_cases_test.py')],
     suite: 'tools')
