# scripts/checks/fuzz runs these.
if not get_option('fuzz')
  subdir_done()
endif

fuzz_model_lib = static_library('fuzz_model',
  'arguments.cpp', 'call.cpp', 'model.cpp', 'verdict.cpp', 'world.cpp',
  include_directories: public_include,
  dependencies: [cuda_headers_dep, mock_headers_dep],
)

# Linked to the mock, a fuzzer can never reach a real driver.
fuzz_mock_dep = declare_dependency(link_with: mock_lib,
                                   dependencies: [cuda_headers_dep, mock_headers_dep])
fuzz_copy_deps = [pitchcopy_dep, fuzz_mock_dep]
if is_variable('emulation_lib')
  # Nothing refers to the emulated kernels, which register themselves: hence b_asneeded below.
  fuzz_copy_deps += declare_dependency(link_with: emulation_lib)
endif

fuzzers = []
foreach name, dependencies : {
  'check': [pitchcopy_dep, fuzz_mock_dep],
  'copy': fuzz_copy_deps,
  'plan': fuzz_copy_deps,
  'list': fuzz_copy_deps,
  'indexed': fuzz_copy_deps,
  'environment': [layers_dep, fuzz_mock_dep],
}
  fuzzers += executable('fuzz_' + name, name + '_fuzzer.cpp',
    link_with: fuzz_model_lib,
    dependencies: dependencies,
    link_args: '-fsanitize=fuzzer',
    override_options: ['b_asneeded=false'],
  )
endforeach
alias_target('fuzzers', fuzzers)
