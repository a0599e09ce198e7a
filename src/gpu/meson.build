kernel_image = []
if nvcc.found()
  subdir('kernels')
endif

layers += static_library('gpu',
  'batch_table.cpp', 'cost_model.cpp', 'launch_config.cpp', 'packing.cpp', 'schedule.cpp',
  'thresholds.cpp', 'tiling.cpp',
  cpp_args: cuda_header_args,
  kwargs: layer_options,
)
