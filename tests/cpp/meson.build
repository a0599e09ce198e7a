cpp_programs = {
  'pitchcopy.hpp': executable('views', 'views.cpp', dependencies: test_support_dep,
                              override_options: ['cpp_std=c++17']),
  'batches in pitchcopy.hpp': executable('batches', 'batches.cpp', dependencies: test_support_dep,
                                         override_options: ['cpp_std=c++17']),
}
# A Toolkit that is only cuda.h lacks the runtime's types.
if cc.check_header('driver_types.h', dependencies: cuda_headers_dep)
  cpp_programs += {'compat.h': executable('compat', 'compat.c', dependencies: test_support_dep)}
endif
foreach name, program : cpp_programs
  test(name, program, suite: 'driver', env: emulation_env, depends: mock_targets, timeout: 120)
endforeach

test('misuses of pitchcopy.hpp do not compile', find_program('misuses.sh'), suite: 'unit',
     args: [files('misuses.cpp.in'), cxx.cmd_array(), '-I', meson.project_source_root() / 'include'],
     timeout: 120)

cudart = cxx.find_library('cudart_static', dirs: [cuda_root / 'lib64', cuda_root / 'lib'],
                          required: false)
if nvcc.found() and cudart.found()
  kernels_object = custom_target('kernels_object',
    input: 'kernels.cu',
    output: 'kernels.o',
    depfile: 'kernels.d',
    # Machine code for the first GPU alone, and PTX that the driver compiles for later ones.
    command: [nvcc, '-c', '-std=c++17', '-Xcompiler=-fPIE', gencode[0], gencode[1],
              get_option('werror') ? ['-Werror=all-warnings'] : [],
              '-I', meson.project_source_root() / 'include',
              '-I', meson.project_source_root() / 'shim/include',
              '-I', meson.current_source_dir() / '..',
              '-MMD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
  )
  cpp_programs += {
    'copy_construct': executable('kernels', kernels_object, link_language: 'cpp',
                                 dependencies: [test_support_dep, cudart, cc.find_library('rt')]),
  }
endif
if static_runtime_dep.found()
  cpp_programs += {
    'compat.h beside the runtime': executable('compat_runtime', 'compat_runtime.cpp',
      dependencies: [pitchcopy_dep, static_runtime_dep], override_options: ['optimization=0']),
  }
endif
foreach name, program : cpp_programs
  test(name + ' on a GPU', program, env: {'PITCHCOPY_TEST_DRIVER': 'gpu'}, kwargs: on_gpu)
endforeach
