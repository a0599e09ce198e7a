static_library('abi-layout', 'layout.c', include_directories: public_include)

# These two see their own copies of the headers, and never today's.
frozen_options = {
  'include_directories': include_directories('v1/include'),
  'override_options': ['c_std=c99'],
}
frozen_plugin = shared_module('frozen-plugin', 'v1/plugin.c', kwargs: frozen_options)
frozen_client = executable('frozen-client', 'v1/client.c',
  link_with: pitchcopy_lib,
  kwargs: frozen_options,
)
test('frozen version 1 client and plugin', frozen_client,
  args: frozen_plugin,
  env: {'LD_LIBRARY_PATH': fs.parent(mock_lib.full_path())},
  depends: mock_lib,
  suite: 'abi',
)
