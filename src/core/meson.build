# Each call clears a few structs of some hundred bytes. GCC would use `rep stos` for them, whose
# start-up is a fifth of the time that a copy spends above its back end.
per_call_args = cxx.get_supported_arguments('-mstringop-strategy=libcall')

layers += static_library('core',
  'check.cpp', 'environment.cpp', 'error.cpp', 'footprint.cpp', 'log.cpp', 'params.cpp',
  'params_pitched.cpp', 'params_strided.cpp', 'simplify.cpp', 'text.cpp',
  cpp_args: per_call_args,
  kwargs: layer_options,
)
