known_gpus = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
gencode = []
foreach arch : get_option('gpu_archs')
  if 'sm_' + arch in known_gpus
    if gencode == []
      gencode += '-gencode=arch=compute_@0@,code=compute_@0@'.format(arch)
    endif
    gencode += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  endif
endforeach
if gencode == []
  error('nvcc knows none of gpu_archs; it has ' + ' '.join(known_gpus))
endif

fatbin = custom_target('fatbin',
  input: 'kernels.cu',
  output: 'kernels.fatbin',
  depfile: 'kernels.d',
  command: [nvcc, '-fatbin', '-std=c++17', '--expt-relaxed-constexpr', '--threads=2', gencode,
            '-Xfatbin=-compress-all', get_option('werror') ? ['-Werror=all-warnings'] : [],
            '-I', meson.current_source_dir() / '../..', '-I', meson.project_source_root() / 'include',
            '-MMD', '-MF', '@DEPFILE@',
            '-o', '@OUTPUT@', '@INPUT@'],
)
kernel_image = custom_target('fatbin_source',
  input: fatbin,
  output: 'fatbin.c',
  command: [find_program(cuda_root / 'bin/bin2c', 'bin2c'),
            '--const', '--type', 'longlong', '--name', 'pitchcopy_fatbin', '@INPUT@'],
  capture: true,
)
