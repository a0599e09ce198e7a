layers += static_library('backend',
  'backend.cpp', 'devices.cpp', 'dispatch.cpp', 'locate.cpp', 'place.cpp', 'registry.cpp',
  cpp_args: per_call_args,
  kwargs: layer_options,
)
