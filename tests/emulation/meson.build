if nvcc.found()
  emulation_lib = shared_library('emulation', 'emulation.cpp',
    dependencies: [internal_dep, cuda_headers_dep, mock_headers_dep],
    link_with: mock_lib,
    # Shared memory is written and read in words of different widths.
    cpp_args: '-fno-strict-aliasing',
    gnu_symbol_visibility: 'inlineshidden',
    override_options: ['optimization=2'],
  )
endif
