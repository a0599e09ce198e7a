layers += static_library('api',
  'boundary.cpp', 'copies.cpp', 'devices.cpp', 'library.cpp', 'plans.cpp',
  kwargs: layer_options,
)
