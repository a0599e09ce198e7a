mock_headers_dep = declare_dependency(include_directories: include_directories('include'))

mock_sources = files('errors.cpp')
mock_lib = shared_library('cuda', mock_sources, soversion: '1', dependencies: cuda_headers_dep)
mock_without = {}
foreach symbol : ['cuMemcpy3D_v2', 'cuMemcpy2D_v2', 'cuMemcpy3DAsync_v2', 'cuMemcpy2DAsync_v2',
                  'cuModuleLoadData']
  mock_without += {symbol: mock_lib}
endforeach

subdir('hip')
