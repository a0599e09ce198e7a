# shellcheck shell=bash
# Configures, builds and installs the project.

# Each target as one translation unit, which is several times quicker: most of a small file's time
# goes on the standard headers. For every build but the release build.
PC_UNITY=(-Dunity=on -Dunity_size=100)

# For a build whose kernels no GPU will run: nvcc, from 12.9, then takes a fifth of the time.
skip_kernel_optimisation() {
    [[ $("$PC_CUDA_ROOT/bin/nvcc" --help) != *--Ofast-compile* ]] ||
        export NVCC_APPEND_FLAGS="--Ofast-compile=max ${NVCC_APPEND_FLAGS:-}"
}

# configure FOLDER OPTION...: keeps a folder that is already configured, and sets these options.
configure() {
    local folder=$1
    shift
    if [[ -f $folder/build.ninja ]]; then
        # Dependencies that were missing last time may be here now.
        quietly meson setup --reconfigure "$folder" "$PC_ROOT" "-Dtoolkit=$PC_CUDA_ROOT" "$@"
    else
        quietly meson setup "$folder" "$PC_ROOT" "-Dtoolkit=$PC_CUDA_ROOT" "$@"
    fi
}

# compile FOLDER [TARGET...]: ninja's progress line on a terminal, else errors alone.
compile() {
    local command=(ninja ${PC_JOBS:+-j "$PC_JOBS"} -C "$@")
    if [[ -t 1 ]]; then "${command[@]}"; else quietly "${command[@]}"; fi
}

meson_query() { python3 "$PC_ROOT/scripts/lib/meson_query.py" "$@"; }

# Builds only what is installed, which leaves out the tests.
install_from() {
    local targets
    mapfile -t targets < <(meson_query installed-targets "$1")
    compile "$1" "${targets[@]}"
    quietly meson install --no-rebuild --only-changed -C "$@"
}

configure_release() { configure "$PC_BUILD" "--prefix=$PC_PREFIX" --libdir=lib; }

# Makes the HIP plugin part of the release build.
need_hip() {
    need_toolchain
    need_libraries
    need_apt libamdhip64-dev
    configure_release
    if ! meson_query target "$PC_BUILD" pitchcopy-hip &>/dev/null; then
        # Meson remembers that the headers were missing.
        quietly meson setup --wipe "$PC_BUILD" "$PC_ROOT"
        unset PC_INSTALLED
    fi
}

# These make pitchcopy-mpi and the Fortran module part of any build that is configured afterwards.
need_mpi() { need_apt libopenmpi-dev openmpi-bin; }
need_fortran() { need_command gfortran; }

# One build, in PC_SANITIZED, serves Clang's warnings, ASan, UBSan, the fuzzers and clang-tidy.
configure_sanitized() {
    # vptr and function need the C++ part of the runtime, which test programs in C do not link.
    local flags='-fno-sanitize=vptr,function -fno-sanitize-recover=all -gline-tables-only'
    need_toolchain
    need_clang
    need_libraries
    need_apt libamdhip64-dev
    need_mpi
    need_fortran
    skip_kernel_optimisation
    PC_SANITIZED=${PC_SANITIZED:-$PC_ROOT/build-asan}
    CC=clang CXX=clang++ configure "$PC_SANITIZED" -Dwerror=true -Db_sanitize=address,undefined \
        -Dfuzz=true -Db_lundef=false -Doptimization=1 -Ddebug=false -Dgpu_archs=90 \
        "${PC_UNITY[@]}" "-Dc_args=$flags" "-Dcpp_args=$flags"
}

# Restarts the calling script with address randomisation off, where that is allowed: the sanitizers
# of GCC 12 and Clang 14 crash at random on kernels that randomise by 32 bits.
without_random_addresses() {
    local no_randomize=0x40000
    if (((0x$(</proc/self/personality) & no_randomize) == 0)) && setarch -R true 2>/dev/null; then
        exec setarch -R bash "$0" "$@"
    fi
}

# Once for a script and all that it starts.
install_release() {
    need_toolchain
    [[ ${PC_INSTALLED:-} != "$PC_PREFIX" ]] || return 0
    need_libraries
    configure_release
    install_from "$PC_BUILD"
    export PC_INSTALLED=$PC_PREFIX
}

# Installs the release build in PC_PREFIX, points the usual search paths at it, and sets PC_MOCK.
need_install() {
    install_release
    export PKG_CONFIG_PATH=$PC_PREFIX/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    export LD_LIBRARY_PATH=$PC_PREFIX/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    PC_MOCK=$(pkg-config --variable=driver pitchcopy-mock)
    export PC_MOCK
}

# test_without_gpu FOLDER OPTION...: runs tests that are already built.
test_without_gpu() {
    meson test --no-rebuild --print-errorlogs --no-suite hardware \
        ${PC_JOBS:+--num-processes "$PC_JOBS"} -C "$@"
}

# test_suite FOLDER SUITE OPTION...: builds what one suite needs, and runs it.
test_suite() {
    local folder=$1 suite=$2 listing targets
    shift 2
    listing=$(meson_query suite-targets "$folder" "$suite")
    mapfile -t targets <<<"$listing"
    compile "$folder" "${targets[@]}"
    test_without_gpu "$folder" --suite "$suite" "$@"
}
