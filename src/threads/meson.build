layers += static_library('threads',
  'chunk_queue.cpp', 'cpus.cpp', 'task_group.cpp', 'task_slot.cpp', 'thread.cpp',
  kwargs: layer_options,
)
