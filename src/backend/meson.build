layers += static_library('backend',
  'backend.cpp', 'devices.cpp', 'dispatch.cpp', 'locate.cpp', 'place.cpp', 'registry.cpp',
  kwargs: layer_options,
)
