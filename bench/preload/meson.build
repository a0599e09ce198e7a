# NVIDIA's runtime, linked as nvcc links it by default. The hardware tests use it too.
static_runtime_dep = cxx.find_library('cudart_static', required: false,
                                      dirs: [cuda_root / 'lib64', cuda_root / 'lib'])
if static_runtime_dep.found()
  static_runtime_dep = declare_dependency(
    dependencies: [static_runtime_dep, cuda_headers_dep, cc.find_library('rt'), threads_dep, dl_dep],
  )
  executable('runtime_copies', 'runtime_copies.cpp', dependencies: static_runtime_dep,
             build_by_default: false)
endif
