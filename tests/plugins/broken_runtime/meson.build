# Files with the runtime's names that are no libraries, which hide any real ones.
foreach major : ['5', '6']
  configure_file(output: 'libamdhip64.so.' + major, configuration: {})
endforeach
broken_runtime_folder = meson.current_build_dir()
