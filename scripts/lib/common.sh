# shellcheck shell=bash
# What every script sources. See docs/contributing.md.

set -euo pipefail

PC_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
PC_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/pitchcopy
PC_BUILD=$(realpath -m "${PC_BUILD:-$PC_ROOT/build-release}")
PC_PREFIX=$PC_BUILD/prefix
export PC_ROOT PC_CACHE PC_BUILD PC_PREFIX

say() { printf '%s\n' "$*" >&2; }

die() {
    say "error: $*"
    exit 1
}

have() { command -v "$1" >/dev/null; }

# Runs a command, and shows its output only if it fails.
quietly() {
    local output status=0
    output=$("$@" 2>&1) || status=$?
    ((status == 0)) || say "$output"
    return "$status"
}

# Sets PC_SCRATCH to an empty folder outside the checkout, which is removed on exit.
need_scratch() {
    PC_SCRATCH=$(mktemp -d)
    trap 'rm -rf "$PC_SCRATCH"' EXIT
}

# Prints the tracked and new files that match the patterns, relative to PC_ROOT.
project_files() {
    local file
    git -C "$PC_ROOT" ls-files --cached --others --exclude-standard -- "$@" | while read -r file; do
        [[ ! -f $PC_ROOT/$file ]] || echo "$file"
    done
}

# shellcheck source=scripts/lib/packages.sh
source "$PC_ROOT/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/toolchain.sh
source "$PC_ROOT/scripts/lib/toolchain.sh"
# shellcheck source=scripts/lib/build.sh
source "$PC_ROOT/scripts/lib/build.sh"
