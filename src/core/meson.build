layers += static_library('core',
  'check.cpp', 'environment.cpp', 'error.cpp', 'footprint.cpp', 'log.cpp', 'params.cpp',
  'params_pitched.cpp', 'params_strided.cpp', 'simplify.cpp', 'split.cpp', 'text.cpp',
  kwargs: layer_options,
)
