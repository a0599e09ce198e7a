test('schedule',
  executable('schedule', 'schedule_test.cpp', dependencies: [layers_dep, test_support_dep]),
  suite: 'unit',
)
