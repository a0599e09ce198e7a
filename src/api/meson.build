layers += static_library('api',
  'boundary.cpp', 'copies.cpp', 'devices.cpp', 'library.cpp', 'plans.cpp',
  cpp_args: per_call_args,
  kwargs: layer_options,
)
