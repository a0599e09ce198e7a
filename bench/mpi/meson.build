if mpi_dep.found() and wanted['tools'].allowed()
  executable('pitchcopy-mpi-bench', 'main.cpp', dependencies: [harness_dep, pitchcopy_mpi_dep])
endif
