layers += static_library('plan',
  'copy_group.cpp', 'copy_list.cpp', 'copy_set.cpp', 'index_lists.cpp', 'indexed.cpp', 'list.cpp',
  'plan.cpp', 'tracked_allocations.cpp',
  kwargs: layer_options,
)
