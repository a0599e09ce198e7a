fake_backend_lib = static_library('fake_backend', 'fake_backend.cpp',
  dependencies: [internal_dep, cmocka_dep],
)

foreach name : ['batch', 'overlap_split', 'params', 'shape', 'place', 'plan', 'registry', 'tile_shape']
  test('core_' + name,
    executable('core_' + name, name + '_test.cpp',
      link_whole: fake_backend_lib,
      dependencies: [layers_dep, cmocka_dep],
    ),
    suite: name in ['plan', 'registry'] ? ['unit', 'threads'] : ['unit'],
  )
endforeach
