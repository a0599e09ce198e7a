if not wanted['examples'].allowed()
  subdir_done()
endif

executable('crop_frames', 'crop_frames.c', dependencies: pitchcopy_dep)
executable('cache_pages', 'cache_pages.cpp', dependencies: pitchcopy_dep)

if mpi_dep.found()
  stencil_lib = static_library('stencil', 'stencil/main.cpp', 'stencil/halo.cpp',
                               dependencies: pitchcopy_mpi_dep)
  executable('stencil-mpi', 'stencil/regions.cpp', link_whole: stencil_lib,
             dependencies: pitchcopy_mpi_dep)
  executable('stencil-mpi-datatypes', 'stencil/datatypes/regions.cpp', link_whole: stencil_lib,
             dependencies: pitchcopy_mpi_dep)
endif
