layers += static_library('dispatch',
  'backend.cpp', 'devices.cpp', 'dispatch.cpp', 'locate.cpp', 'place.cpp', 'registry.cpp',
  kwargs: layer_options,
)
