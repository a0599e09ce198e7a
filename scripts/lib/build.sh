# shellcheck shell=bash
# Configures, builds and installs the project.

# configure FOLDER OPTION...: keeps a folder that is already configured, and sets these options.
configure() {
    local folder=$1
    shift
    if [[ -f $folder/build.ninja ]]; then
        # Dependencies that were missing last time may be here now.
        quietly meson setup --reconfigure "$folder" "$PC_ROOT" "-Dcuda_root=$PC_CUDA_ROOT" "$@"
    else
        quietly meson setup "$folder" "$PC_ROOT" "-Dcuda_root=$PC_CUDA_ROOT" "$@"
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
    compile "$1" build.ninja
    mapfile -t targets < <(meson_query installed-targets "$1")
    compile "$1" "${targets[@]}"
    quietly meson install --no-rebuild --only-changed -C "$@"
}

configure_release() { configure "$PC_BUILD" "--prefix=$PC_PREFIX" --libdir=lib "$@"; }

# Installs the release build in PC_PREFIX, points the usual search paths at it, and sets PC_MOCK.
need_install() {
    need_toolchain
    if [[ ${PC_INSTALLED:-} != "$PC_PREFIX" ]]; then
        need_libraries
        configure_release
        install_from "$PC_BUILD"
        export PC_INSTALLED=$PC_PREFIX
    fi
    export PKG_CONFIG_PATH=$PC_PREFIX/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    export LD_LIBRARY_PATH=$PC_PREFIX/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    PC_MOCK=$(pkg-config --variable=driver pitchcopy-mock)
    export PC_MOCK
}
