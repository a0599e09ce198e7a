# shellcheck shell=bash
# For scripts that test whole programs. They end with: ((failures == 0))
failures=0
ulimit -c 0
# The fault is the mock's to cause, not a sanitizer's to report.
export ASAN_OPTIONS=handle_segv=0 UBSAN_OPTIONS=handle_segv=0 TSAN_OPTIONS=handle_segv=0

# expect STATUS TEXT [VARIABLE=VALUE...] PROGRAM [ARGUMENT]
expect() {
    local wanted=$1 text=$2 output status
    shift 2
    output=$(env "$@" 2>&1)
    status=$?
    if ((status == wanted)) && [[ $output == *"$text"* ]]; then
        echo "ok: $*"
    else
        printf 'FAILED: %s\nwanted status %d and "%s", got %d and:\n%s\n' \
            "$*" "$wanted" "$text" "$status" "$output"
        failures=$((failures + 1))
    fi
}
