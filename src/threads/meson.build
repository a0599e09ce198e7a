layers += static_library('threads',
  'cpus.cpp', 'task_group.cpp', 'task_slot.cpp', 'thread.cpp',
  kwargs: layer_options,
)
