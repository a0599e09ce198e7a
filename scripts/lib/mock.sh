# shellcheck shell=bash
# For the scripts that run other people's programs under `pitchcopy mock`.

# need_install, with the stand-in runtime of CUDA 12 too. Sets PC_CUDA_12 to NVIDIA's own.
need_both_runtimes() {
    need_toolchain
    need_libraries
    pip_environment "$PC_CACHE/cuda-12-runtime" 'nvidia-cuda-runtime-cu12==12.9.*'
    PC_CUDA_12=$(echo "$PC_CACHE"/cuda-12-runtime/lib/python*/site-packages/nvidia/cuda_runtime)
    if [[ ! -f $PC_BUILD/shim/cudart/cuda-12/exports.map ]]; then
        configure_release
        quietly meson setup --reconfigure "$PC_BUILD" "$PC_ROOT" \
            "-Dother_cuda_headers=$PC_CUDA_12/include"
        unset PC_INSTALLED
    fi
    need_install
}

# python_client ENVIRONMENT ARGUMENT...: NVIDIA's libraries from PyPI are on the search path.
python_client() {
    local environment=$1 libraries
    shift
    libraries=$(printf '%s:' "$environment"/lib/python*/site-packages/nvidia/*/lib)
    LD_LIBRARY_PATH=$libraries$LD_LIBRARY_PATH \
        "$PC_PREFIX/bin/pitchcopy" mock -- "$environment/bin/python" "$@"
}
