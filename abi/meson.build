static_library('abi-layout', 'layout.c', include_directories: public_include)

# Each client and plugin sees its own version's copies of the headers, and never today's.
foreach version : ['1', '1.1']
  folder = 'v' + version
  frozen_options = {
    'include_directories': include_directories(folder / 'include'),
    'override_options': ['c_std=c99'],
  }
  frozen_plugin = shared_module('frozen-plugin-' + folder, folder / 'plugin.c', kwargs: frozen_options)
  frozen_client = executable('frozen-client-' + folder, folder / 'client.c',
    link_with: pitchcopy_lib,
    kwargs: frozen_options,
  )
  test('frozen version @0@ client and plugin'.format(version), frozen_client,
    args: frozen_plugin,
    env: {'LD_LIBRARY_PATH': fs.parent(mock_lib.full_path())},
    depends: mock_lib,
    suite: 'abi',
  )
endforeach
