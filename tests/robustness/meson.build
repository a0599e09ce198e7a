on_mock = {'suite': 'robustness', 'env': twins_env, 'depends': mock_targets, 'timeout': 600}
gpu_env = {'PITCHCOPY_TEST_DRIVER': 'gpu'}

# Optimised in every build, since it visits each of many gigabytes.
size = executable('size', 'size.c', 'vast.c', dependencies: test_support_dep,
                  override_options: ['optimization=3'])
test('size', size, kwargs: on_mock)
test('size on a GPU', size, env: gpu_env, kwargs: on_gpu)

soak = executable('soak', 'soak.c', many_cpus_source, dependencies: test_support_dep)
test('soak', soak, kwargs: on_mock + {'suite': ['robustness', 'threads']})
test('soak on a GPU', soak, env: gpu_env, kwargs: on_gpu)
