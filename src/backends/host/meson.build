instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mprfchw'],
    'avx512': ['-mavx512bw', '-mavx512vl', '-mavx512vbmi', '-mprfchw'],
  }
endif
# The loops between planes and pixels need the vectoriser, which GCC holds back at -O2.
vectorise = ['-ftree-vectorize']

host_loops = []
foreach name, flags : instruction_sets
  host_loops += static_library('host_' + name, 'isa/table.cpp',
    cpp_args: ['-DPITCHCOPY_ISA=' + name] + flags + vectorise,
    kwargs: layer_options,
  )
endforeach

layers += static_library('host',
  'backend.cpp', 'copy.cpp', 'loop_set.cpp', 'loops.cpp', 'permute.cpp', 'pieces.cpp',
  'shared_job.cpp', 'write_combining.cpp', 'strided_transpose.cpp',
  link_whole: host_loops,
  kwargs: layer_options,
)
