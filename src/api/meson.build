layers += static_library('api',
  'batches.cpp', 'boundary.cpp', 'copies.cpp', 'devices.cpp', 'library.cpp', 'plans.cpp',
  kwargs: layer_options,
)
# What the porting header and the preload library call.
layers += static_library('api-interposing', 'compat.cpp', 'offer.cpp',
  kwargs: layer_options + {'dependencies': [internal_dep, cuda_headers_dep]},
)
