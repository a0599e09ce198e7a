# The preload enters every process under `pitchcopy run`, so it does without the C++ runtime.
# What dlsym answers depends on its caller, so no call may be turned into a jump.
preload_args = ['-fno-exceptions', '-fno-rtti', '-ftls-model=initial-exec',
                '-fno-optimize-sibling-calls']
preload_options = {
  'include_directories': [public_include, src_include],
  'dependencies': [cuda_headers_dep, threads_dep, dl_dep],
  'gnu_symbol_visibility': 'inlineshidden',
  'pic': true,
}
preload_parts = [
  # A sanitizer calls dlsym before it is ready to check anything.
  static_library('preload-dlsym', 'dlsym.cpp', 'dlsym_choice.cpp', 'dlsym_entry.S',
    cpp_args: preload_args + '-fno-sanitize=all',
    override_options: ['unity=off'],
    kwargs: preload_options,
  ),
  # A program may pass any number as a memory type, and is owed the driver's refusal.
  static_library('preload',
    'contexts.cpp', 'copies.cpp', 'library.cpp', 'lookup.cpp', 'report.cpp', 'settings.cpp',
    'tally.cpp', 'wrappers.cpp',
    cpp_args: preload_args + cxx.get_supported_arguments('-fno-sanitize=enum'),
    kwargs: preload_options,
  ),
]
preload_exports = meson.current_source_dir() / 'exports.map'
