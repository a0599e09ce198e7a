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
