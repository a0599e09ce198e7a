layers += static_library('overlap',
  'between.cpp', 'boxes.cpp', 'cells.cpp', 'flat.cpp', 'frame.cpp', 'shape.cpp', 'sum.cpp',
  'sweep.cpp', 'within.cpp',
  kwargs: layer_options,
)
