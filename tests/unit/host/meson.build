host_test_deps = [layers_dep, test_support_dep]
host_trial_lib = static_library('host_trial', 'trial.cpp', dependencies: host_test_deps)

foreach name, suites : {
  'loops': ['unit'],
  'cpus': ['unit'],
  'copy': ['unit', 'threads'],
  'task_group': ['unit', 'threads'],
}
  program = executable('host_' + name, name + '.cpp',
    link_with: host_trial_lib,
    dependencies: host_test_deps,
  )
  test('host_' + name, program, suite: suites, timeout: 120)
endforeach
