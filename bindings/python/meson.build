# The Python package, which pip builds through meson-python. See docs/install.md.
project('pitchcopy-python', 'cpp',
  version: '1.1.0',
  meson_version: '>=1.9',
  # A unity build is several times quicker, and whoever installs from source waits for it.
  default_options: ['cpp_std=c++20', 'warning_level=2', 'unity=on', 'unity_size=100'],
)

python = import('python').find_installation(pure: false)
bundled = get_option('library') == 'bundled'

if bundled
  subdir('packaging')
  run_path = '$ORIGIN/lib'
  link_args = []
else
  pitchcopy_dep = dependency('pitchcopy', version: '>=1.1', method: 'pkg-config',
                             allow_fallback: false)
  run_path = ''
  # A RUNPATH would hide conda's libstdc++, which its PyTorch needs, behind the system's.
  link_args = ['-Wl,--disable-new-dtags']
endif

subdir('native')
python.extension_module('_native', native_sources,
  dependencies: [pitchcopy_dep, dependency('dl')],
  link_args: link_args,
  limited_api: '3.11',
  override_options: ['unity=off'],
  subdir: 'pitchcopy',
  install: true,
  install_rpath: run_path,
)
install_subdir('src/pitchcopy',
  install_dir: python.get_install_dir(),
  exclude_directories: '__pycache__',
  install_tag: 'python-runtime',
)

meson.add_dist_script(python, files('packaging/copy_library_sources.py'))
