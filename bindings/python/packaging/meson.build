# Builds the library, the preload, the mocks and the command into the wheel.

# The folder of one of NVIDIA's Python packages, or nothing if it is not installed. Then the
# library's build looks for a Toolkit, and fails if it finds no nvcc.
nvidia_folders = {}
foreach name : ['cu13', 'cuda_runtime']
  answer = run_command(python, '-c', f'import nvidia.@name@ as package; print([*package.__path__][0])',
                       check: false)
  nvidia_folders += {name: answer.stdout().strip()}
endforeach
cuda_12 = nvidia_folders['cuda_runtime']

library = subproject('pitchcopy', version: meson.project_version(), default_options: {
  'python_package': true,
  'tools': 'enabled',
  'toolkit': nvidia_folders['cu13'],
  'other_cuda_headers': cuda_12 == '' ? '' : cuda_12 / 'include',
})
pitchcopy_dep = library.get_variable('pitchcopy_dep')

# The command's files lie outside the package, which has a library of its own and so imports from
# wherever it is put.
custom_target(input: library.get_variable('pitchcopy_lib'), output: '@PLAINNAME@',
  command: ['cp', '@INPUT@', '@OUTPUT@'],
  install: true,
  install_dir: python.get_install_dir() / 'pitchcopy/lib',
  install_tag: 'python-runtime',
)
