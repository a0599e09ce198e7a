shapes_csv = configure_file(
  input: 'harness/shapes_csv.hpp.in',
  output: 'shapes_csv.hpp',
  configuration: {'TEXT': fs.read('shapes.csv')},
)

# The harness calls the C interface, and leaves to each program where that comes from.
harness_headers_dep = declare_dependency(
  include_directories: [public_include, include_directories('.')],
  dependencies: [cuda_headers_dep, threads_dep, dl_dep],
)
harness_lib = static_library('bench_harness',
  'harness/arguments.cpp',
  'harness/catalog.cpp',
  'harness/driver.cpp',
  'harness/driver_contenders.cpp',
  'harness/gpu.cpp',
  'harness/library_build.cpp',
  'harness/library_contenders.cpp',
  'harness/measure.cpp',
  'harness/reference.cpp',
  'harness/rig.cpp',
  'harness/target.cpp',
  'harness/text.cpp',
  'harness/workload.cpp',
  dependencies: harness_headers_dep,
  build_by_default: false,
)
harness_dep = declare_dependency(link_with: harness_lib, dependencies: harness_headers_dep)

suites_lib = static_library('bench_suites',
  'suites/benchmark.cpp',
  'suites/footprint.cpp',
  'suites/suite.cpp',
  'suites/summary.cpp',
  dependencies: harness_headers_dep,
  build_by_default: false,
)

# The programs below are not installed.
if in_python_package
  subdir_done()
endif

subdir('overlap')
subdir('mpi')

if wanted['tools'].allowed()
  sweep_lib = static_library('bench_sweep',
    'sweep/eviction.cpp',
    'sweep/limit.cpp',
    'sweep/random_shape.cpp',
    'sweep/report.cpp',
    'sweep/routes.cpp',
    'sweep/sweep.cpp',
    dependencies: [harness_headers_dep, internal_dep],
  )
  sweep_program = executable('pitchcopy-sweep', 'sweep/main.cpp',
    link_with: sweep_lib,
    dependencies: [harness_dep, layers_dep],
  )
endif
