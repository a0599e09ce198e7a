native_sources = files(
  'copy.cpp',
  'direct.cpp',
  'dlpack.cpp',
  'driver.cpp',
  'module.cpp',
  'order.cpp',
  'plan.cpp',
  'queued.cpp',
  'view.cpp',
)
