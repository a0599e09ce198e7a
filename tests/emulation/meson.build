# Installed beside the mock, which loads it by this name when pitchcopy loads its kernels.
if nvcc.found()
  emulation_lib = shared_library('emulation', 'emulation.cpp', 'image.cpp', kernel_image,
    dependencies: [internal_dep, cuda_headers_dep, mock_headers_dep],
    link_with: mock_lib,
    # Shared memory is written and read in words of different widths.
    cpp_args: '-fno-strict-aliasing',
    gnu_symbol_visibility: 'inlineshidden',
    override_options: ['optimization=2'],
    install: true,
    install_dir: mock_install_dir,
    install_rpath: '$ORIGIN',
  )
endif
