if not mpi_dep.found()
  subdir_done()
endif

mpi_tests_deps = [test_support_dep, pitchcopy_mpi_dep]
mpi_tests_lib = static_library('mpi_tests', 'compare.c', 'life.c', 'random_type.c',
                               dependencies: mpi_tests_deps)
# One rank, with no launcher and no network.
one_rank = {
  'OMPI_MCA_ess_singleton_isolated': '1',
  'OMPI_MCA_pml': 'ob1',
  'OMPI_MCA_btl': 'self',
  'OMPI_MCA_osc': 'sm',
  'OMPI_MCA_oob': '^tcp',
  'UCX_TLS': 'self',
  'HWLOC_COMPONENTS': '-gl,-opencl',
}
foreach name : ['refusals', 'results']
  program = executable('mpi_' + name, name + '.c', link_with: mpi_tests_lib,
                       dependencies: mpi_tests_deps)
  test('MPI ' + name, program, env: emulation_env + one_rank, depends: mock_targets, suite: 'mpi',
       timeout: 300)
endforeach
