if not fortran_found
  subdir_done()
endif

fortran_options = {
  # The tests compare reals that were copied, not computed. And gfortran 12 warns of its own code
  # when an undefined pointer is passed to pc_allocate.
  'fortran_args': fortran_args + ['-Wno-compare-reals', '-Wno-uninitialized',
                                  '-Wno-maybe-uninitialized'],
  'dependencies': [pitchcopy_fortran_dep, fortran.find_library('gfortran')],
}
expect_lib = static_library('fortran_expect', 'expectations.f90', kwargs: fortran_options)
foreach name : ['pointers', 'sections', 'streams_and_plans']
  # The C++ compiler links, since it knows its sanitizers' runtime.
  program = executable('fortran_' + name, name + '.f90', link_with: expect_lib,
                       link_language: 'cpp', kwargs: fortran_options)
  test('Fortran ' + name, program, env: emulation_env,
       depends: mock_targets, suite: 'fortran')
endforeach
