conformance = executable('pitchcopy-conformance',
  'batch_checks.cpp', 'buffer.cpp', 'copy_checks.cpp', 'main.cpp', 'resource_checks.cpp',
  'shape.cpp', 'stream_checks.cpp', 'suite.cpp', 'table_checks.cpp',
  dependencies: [pitchcopy_dep, threads_dep, dl_dep],
  install: true,
)
