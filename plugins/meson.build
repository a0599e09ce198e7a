# Plugins do not link with the library. They see its public headers alone, except that the HIP plugin
# compiles its own copy of the search for pitched calls.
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
