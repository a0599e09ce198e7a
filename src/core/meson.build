layers += static_library('core', 'error.cpp', 'simplify.cpp', kwargs: layer_options)
