# shellcheck shell=bash
# Describes an ABI in the three files that abi/ records, and compares them. Needs PC_SCRATCH.

need_abi_tools() { need_command abidiff abigail-tools; }

# list_exports LIBRARY: but for the entry that only the preload library calls.
list_exports() {
    nm --dynamic --defined-only "$1" | awk '$2 != "A" && $3 !~ /_PRIVATE$/ { print $3 }' | LC_ALL=C sort
}

# The library's own debug information would hold its internal types and lack the plugin interface.
# So abidiff is shown a library of one pointer to each export, and to a plugin's export: all that
# these reach is public, and nothing needs suppressing.
# dump_types INCLUDE_FOLDER LIBRARY
dump_types() {
    {
        echo '#include <pitchcopy/backend.h>'
        echo '#include <pitchcopy/compat/base.h>'
        { list_exports "$2" && echo pc_backend_init; } | sed -E 's/@.*//; s/.*/__typeof__(&) *&_type;/'
        echo 'pc_backend_init_fn pc_backend_init_fn_type;'
    } >"$PC_SCRATCH/interface.c"
    gcc -std=c99 -g -shared -fPIC -I "$1" "$PC_SCRATCH/interface.c" -o "$PC_SCRATCH/interface.so"
    abidw --no-corpus-path --no-comp-dir-path --short-locs --no-show-locs --no-architecture \
        --no-elf-needed --type-id-style hash "$PC_SCRATCH/interface.so"
}

# describe_abi INCLUDE_FOLDER LIBRARY OUTPUT_FOLDER
describe_abi() {
    mkdir -p "$3"
    list_exports "$2" >"$3/exports.txt"
    dump_types "$1" "$2" >"$3/interface.abi"
    python3 "$PC_ROOT/scripts/lib/abi_layout.py" "$1" "$3/interface.abi" >"$3/layout.c"
}

# Each of these takes a folder from describe_abi.
same_exports() { diff -u "$PC_ROOT/abi/exports.txt" "$1/exports.txt"; }
same_layout() { diff -u "$PC_ROOT/abi/layout.c" "$1/layout.c"; }
same_types() {
    abidiff --no-default-suppression --harmless "$PC_ROOT/abi/interface.abi" "$1/interface.abi"
}

# Prints what abi/ promises and the described ABI no longer keeps.
broken_promises() {
    grep -vxFf "$1/exports.txt" "$PC_ROOT/abi/exports.txt" || true
    grep -vxFf "$1/layout.c" "$PC_ROOT/abi/layout.c" | grep -E '^(SIZE|FIELD|CONSTANT)\(' |
        grep -v ', reserved,' || true
}
