# shellcheck shell=bash
# What the checks and linters of the bindings and examples share. Source it after common.sh.

need_rust() {
    { cargo clippy --version && cargo fmt --version; } &>/dev/null || need_conda rust rust
    export CARGO_TARGET_DIR=$PC_BUILD/cargo
}

# with_cudarc_standin CARGO_COMMAND ARGUMENT...: for the cudarc example, since no registry is used.
with_cudarc_standin() {
    local crate=$PC_ROOT/bindings/rust
    cargo "$1" --offline --manifest-path "$crate/examples/cudarc/Cargo.toml" \
        --config "patch.crates-io.cudarc.path='$crate/tests/cudarc'" "${@:2}"
}

need_go() {
    need_install
    # This build of Go brings no C compiler of its own, and has cgo off unless asked.
    need_conda go go-nocgo staticcheck
    export CGO_ENABLED=1 CC=gcc GOTOOLCHAIN=local GOPROXY=off GOEXPERIMENT=cgocheck2
    # One set of flags for all commands, so that the standard library is compiled once.
    export GOFLAGS=-race
    # Go's cache notices neither a new answer from pkg-config nor a changed header.
    CGO_CPPFLAGS=-DPC_STAMP=$(cksum "$PC_PREFIX/include/pitchcopy.h" | cksum | cut -d ' ' -f 1)
    export CGO_CPPFLAGS
}

need_julia() {
    need_conda julia julia
    # The closing colon keeps the precompiled standard library.
    export JULIA_DEPOT_PATH=$PC_CACHE/julia: JULIA_PKG_OFFLINE=true JULIA_PKG_SERVER=
}

on_mock() { PITCHCOPY_MOCK_STRICT=1 LD_PRELOAD=$PC_MOCK "$@"; }

# first_block README LANGUAGE: prints the first block fenced as that language.
first_block() { sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/{/^\`\`\`\$/q;/^\`\`\`/!p}" "$1"; }

# prints_as_promised README COMMAND...: on the mock, it prints the first block fenced as text.
prints_as_promised() {
    local readme=$1 output
    shift
    output=$(on_mock "$@")
    [[ -n $output && $output == "$(first_block "$readme" text)" ]] ||
        die "the first example of $readme printed: $output"
}
