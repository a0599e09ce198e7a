layers += static_library('core',
  'check.cpp', 'cover.cpp', 'environment.cpp', 'error.cpp', 'footprint.cpp', 'indexing.cpp',
  'log.cpp', 'many_axes.cpp', 'overlap_split.cpp', 'owned_transfers.cpp',
  'params.cpp', 'params_pitched.cpp',
  'params_strided.cpp', 'simplify.cpp', 'split.cpp', 'text.cpp', 'tile_shape.cpp',
  kwargs: layer_options,
)

# What the MPI and Fortran libraries need to make and throw failures of their own.
failure_sources = files('error.cpp', 'text.cpp')

# NVTX's header comes with the CUDA Toolkit.
layers += static_library('trace', 'trace.cpp', cpp_args: cuda_header_args, kwargs: layer_options)
