layers += static_library('plan', 'copy_list.cpp', 'holdings.cpp', 'plan.cpp', kwargs: layer_options)
