# Each skips where there is no GPU. One at a time, since some watch the device's free memory.
on_gpu = {'suite': 'hardware', 'is_parallel': false, 'timeout': 300}

foreach name, program : driver_programs
  test(name + ' on a GPU', program, env: {'PITCHCOPY_TEST_DRIVER': 'gpu'}, kwargs: on_gpu)
endforeach

python3 = find_program('python3', required: false)
if python3.found()
  test('PyTorch on a GPU', python3, args: files('pytorch.py'), depends: pitchcopy_lib,
       env: {'PITCHCOPY_LIBRARY': pitchcopy_lib.full_path()}, kwargs: on_gpu)
endif

if python3.found() and is_variable('preload_lib')
  preload_programs = []
  if nvcc.found() and static_runtime_dep.found()
    preload_programs += executable('preload_runtime',
      custom_target(
        input: 'preload_runtime.cu',
        output: 'preload_runtime.o',
        command: [nvcc, '-c', '-std=c++17', '-Xcompiler=-fPIE', gencode[0], gencode[1],
                  '-o', '@OUTPUT@', '@INPUT@'],
      ),
      link_language: 'cpp',
      dependencies: static_runtime_dep,
    )
  endif
  test('real programs under the preload on a GPU', python3, depends: pitchcopy_lib,
       args: [files('preload_programs.py'), preload_lib, preload_programs], kwargs: on_gpu)
endif
