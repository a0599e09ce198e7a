executable('pitchcopy-overlap', 'main.cpp',
  dependencies: pitchcopy_dep,
  build_by_default: not meson.is_subproject(),
)
