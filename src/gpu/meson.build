kernel_image = []
if nvcc.found()
  subdir('kernels')
endif

# No CUDA header is on this layer's include path.
layers += static_library('gpu',
  'batch_table.cpp', 'cost_model.cpp', 'device_profile.cpp', 'fresh_pages.cpp',
  'indexed_launch.cpp', 'launch_config.cpp', 'packing.cpp', 'permute_layout.cpp',
  'pitched_calls.cpp', 'route.cpp',
  'schedule.cpp', 'stager.cpp', 'staging_plan.cpp', 'thresholds.cpp', 'tiling.cpp',
  kwargs: layer_options,
)
