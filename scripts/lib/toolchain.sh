# shellcheck shell=bash
# Finds or installs the compilers, Meson and a CUDA Toolkit.

meson_is_recent() { [[ $(meson --version 2>/dev/null) == [1-9]* ]]; }

need_meson() {
    need_command ninja ninja-build
    have meson || try_apt meson || true
    meson_is_recent || need_pip meson
}

# conda_toolkit VERSION: sets PC_CUDA_ROOT to that Toolkit's compiler and headers.
conda_toolkit() {
    conda_environment "cuda-$1" "cuda-nvcc-impl=$1" "cuda-nvtx-dev=$1"
    export PC_CUDA_ROOT=$PC_CACHE/conda/cuda-$1
}

# NVIDIA's own wheels, for machines with no conda client.
wheel_toolkit() {
    pip_environment "$PC_CACHE/cuda-wheels" 'cuda-toolkit[nvcc,nvvm,crt,cudart,cccl,nvtx,profiler]==13.0.*'
    PC_CUDA_ROOT=$(echo "$PC_CACHE"/cuda-wheels/lib/python*/site-packages/nvidia/cu13)
    export PC_CUDA_ROOT
}

is_toolkit() {
    [[ -x $1/bin/nvcc ]] &&
        grep -qs cuCtxGetId "$1/include/cuda.h" "$1"/targets/*-linux/include/cuda.h
}

# Sets PC_CUDA_ROOT to a Toolkit of version 12 or later.
need_cuda() {
    local nvcc root
    nvcc=$(command -v nvcc) || true
    for root in "${PC_CUDA_ROOT:-}" "${CUDA_HOME:-}" "${nvcc%/bin/nvcc}" /usr/local/cuda; do
        if [[ -n $root ]] && is_toolkit "$root"; then
            export PC_CUDA_ROOT=$root
            return
        fi
    done
    if conda_client >/dev/null; then conda_toolkit 13.0; else wheel_toolkit; fi
}

# All that the library, the mock and the demo need.
need_toolchain() {
    { have gcc && have g++; } || need_apt g++
    need_command python3
    need_meson
    need_cuda
}

need_clang() {
    need_command clang++ clang
    [[ -d $(clang++ -print-resource-dir)/lib ]] || need_apt libclang-rt-dev
}

# Sets PC_PYTHON_INCLUDE to the folder of Python.h.
need_python_headers() {
    PC_PYTHON_INCLUDE=$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')
    [[ -f $PC_PYTHON_INCLUDE/Python.h ]] || need_apt python3-dev
}

# try_library PKG_CONFIG_NAME PACKAGE
try_library() {
    have pkg-config || try_apt pkg-config || return 1
    pkg-config --exists "$1" || try_apt "$2"
}

try_cmocka() { try_library cmocka libcmocka-dev; }

# With these, every part of the project is built that needs no other vendor's headers.
need_libraries() {
    try_cmocka || die "install CMocka and pkg-config"
}
