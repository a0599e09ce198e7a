if not (is_variable('preload_lib') and python3.found())
  subdir_done()
endif

# The client gets the driver's SONAME and no path to the mock, so that it also runs on a GPU.
preload_client = executable('client',
  'client.c', 'forms.c', 'life.c', 'ordering.c', 'random_calls.c',
  include_directories: public_include,
  dependencies: [cuda_headers_dep, mock_headers_dep, threads_dep, dl_dep],
  link_args: mock_lib.full_path(),
  link_depends: mock_lib,
  override_options: ['optimization=1'],
)
preload_args = [
  files('test_preload.py'),
  preload_lib,
  preload_client,
  executable('bystander', 'bystander.c', dependencies: dl_dep),
  shared_module('interposer', 'interposer.c', dependencies: [cuda_headers_dep, dl_dep],
                link_args: '-Wl,-Bsymbolic-functions'),
]

# Python itself runs without the mock, and hands it to the programs that it starts.
preload_env = {'PITCHCOPY_TEST_PRELOADS': emulation_env['LD_PRELOAD']}
if 'PITCHCOPY_TEST_EMULATION' in emulation_env
  preload_env += {'PITCHCOPY_TEST_EMULATION': '1'}
endif
on_mock = {'env': preload_env, 'depends': [mock_targets, pitchcopy_lib], 'timeout': 600}
test('preload', python3, args: preload_args, suite: 'driver', kwargs: on_mock)
test('preload from many threads', python3, args: [preload_args, 'Scenarios.test_many_threads'],
     suite: 'threads', kwargs: on_mock)
test('preload on a GPU', python3, args: preload_args, depends: pitchcopy_lib,
     env: {'PITCHCOPY_TEST_DRIVER': 'gpu', 'PITCHCOPY_TEST_TIMEOUT': '30'}, kwargs: on_gpu)
