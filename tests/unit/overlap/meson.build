foreach name : ['within', 'between', 'flat']
  test('overlap_' + name,
    executable('overlap_' + name, name + '_test.cpp', dependencies: [layers_dep, cmocka_dep]),
    suite: 'unit',
    timeout: 120,
  )
endforeach
