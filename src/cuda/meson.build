kernel_image = []
if nvcc.found()
  subdir('kernels')
endif

layers += static_library('cuda_backend',
  'backend.cpp', 'box.cpp', 'context.cpp', 'driver.cpp', 'errands.cpp', 'explain.cpp', 'graph.cpp',
  'host_access.cpp', 'lane.cpp', 'link_cost.cpp', 'locate.cpp', 'own_memory.cpp', 'pointer.cpp',
  'program.cpp', 'reach.cpp', 'resources.cpp', 'route.cpp', 'run.cpp', 'thresholds.cpp', 'venue.cpp',
  'kernels/module.cpp', 'kernels/recipe.cpp', 'kernels/table.cpp', 'kernels/tiling.cpp',
  'routes/block_pool.cpp', 'routes/engine.cpp', 'routes/host.cpp', 'routes/kernel.cpp',
  'routes/lap.cpp', 'routes/packing.cpp', 'routes/pipeline.cpp', 'routes/relay.cpp',
  'routes/ring.cpp', 'routes/sharing.cpp', 'routes/staged.cpp',
  kernel_image,
  cpp_args: cuda_header_args + ['-DPC_HAS_KERNELS=@0@'.format(nvcc.found().to_int())],
  kwargs: layer_options,
)
