support_deps = [pitchcopy_dep, cmocka_dep, cuda_headers_dep, mock_headers_dep, threads_dep, dl_dep]

# Optimised in every build, since the model visits each byte of each copy.
test_support_lib = static_library('test_support',
  'batch.c', 'buffer.c', 'cycles.c', 'driver.c', 'expect.c', 'gate.c', 'graph.c',
  'indexed_trial.c', 'model.c', 'plan.c', 'process.c', 'random.c', 'random_shape.c', 'shape.c',
  'permutation.c', 'trial.c', 'usage.c', 'virtual_range.c',
  c_args: '-DLIBRARY_HAS_KERNELS=@0@'.format(nvcc.found() ? 1 : 0),
  dependencies: support_deps,
  override_options: ['optimization=2'],
)

# Tests include "support/support.h".
test_support_dep = declare_dependency(
  link_with: test_support_lib,
  include_directories: include_directories('..'),
  dependencies: support_deps,
)

many_cpus_source = files('many_cpus.c')

# GCC's sanitizer runtime is a shared library that must be loaded first; Clang's is in the program.
sanitizer_preload = []
foreach sanitizer, runtime : {'address': 'libasan.so', 'thread': 'libtsan.so'}
  if cc.get_id() == 'gcc' and get_option('b_sanitize').contains(sanitizer)
    sanitizer_preload += run_command(cc.cmd_array(), '-print-file-name=' + runtime,
                                     check: true).stdout().strip()
  endif
endforeach

mock_preload = sanitizer_preload + [mock_lib.full_path()]
mock_env = {'LD_PRELOAD': ':'.join(mock_preload), 'PITCHCOPY_TEST_DRIVER': 'mock'}
mock_targets = [mock_lib]

# With no kernels built there is no emulation, and this is the plain mock again.
emulation_env = mock_env
if is_variable('emulation_lib')
  emulation_env += {
    'LD_PRELOAD': ':'.join(mock_preload + [emulation_lib.full_path()]),
    'PITCHCOPY_TEST_EMULATION': '1',
  }
  mock_targets += emulation_lib
endif
