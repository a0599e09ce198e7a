foreach name : ['within', 'between']
  test('overlap_' + name,
    executable('overlap_' + name, name + '_test.cpp', dependencies: [layers_dep, cmocka_dep]),
    suite: 'unit',
    timeout: 120,
  )
endforeach
