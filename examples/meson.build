if not wanted['examples'].allowed()
  subdir_done()
endif

executable('crop_frames', 'crop_frames.c', dependencies: pitchcopy_dep)
executable('cache_pages', 'cache_pages.cpp', dependencies: pitchcopy_dep)

mpi_dep = dependency('ompi-c', required: false, include_type: 'system')
if mpi_dep.found()
  executable('stencil-mpi', 'stencil/main.cpp', 'stencil/halo.cpp',
             cpp_args: '-DOMPI_SKIP_MPICXX', dependencies: [pitchcopy_dep, mpi_dep])
endif
