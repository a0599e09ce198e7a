# The loader gives an audit library a namespace of its own, where no sanitizer's runtime is.
mock_redirect = shared_module('redirect', 'redirect.c',
  dependencies: dl_dep,
  c_args: '-fno-sanitize=all',
  link_args: '-fno-sanitize=all',
  install: true,
  install_dir: mock_install_dir,
)

# It finds the mocks by its own folder, so the build tree gets links to them there.
mock_redirect_links = [custom_target(output: 'libcuda.so.1', input: mock_lib, build_by_default: true,
                                     command: ['ln', '-sfr', '@INPUT@', '@OUTPUT@'])]
foreach major, runtime : mock_runtimes
  mock_redirect_links += custom_target(
    output: 'cuda-' + major,
    depends: runtime,
    build_by_default: true,
    command: ['ln', '-sfn', '../cudart/cuda-' + major, '@OUTPUT@'],
  )
endforeach
