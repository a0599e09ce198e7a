# Plugins see the public headers alone, and do not link with the library.
plugin_dep = declare_dependency(include_directories: public_include)

example_include = include_directories('example')
example_plugin = shared_module('pitchcopy-example', 'example/example.c',
  dependencies: [plugin_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
)

subdir('conformance')

if hip_found
  subdir('hip')
endif
