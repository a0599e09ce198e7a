# A file with the runtime's name that is no library, which hides any real one.
configure_file(output: 'libamdhip64.so.5', configuration: {})
broken_runtime_folder = meson.current_build_dir()
