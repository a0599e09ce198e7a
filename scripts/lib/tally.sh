# shellcheck shell=bash
# Runs steps, counts their results, and prints the closing line.

passed=0 failed=0 skipped=0
readonly SKIP_STATUS=77

# count PASSED FAILED SKIPPED
count() { passed=$((passed + $1)) failed=$((failed + $2)) skipped=$((skipped + $3)); }

print_result() { printf '%-4s  %-28s %4d s\n' "$@"; }

# step PROGRAM: one result. Its output is shown only if it fails or skips.
step() {
    local name=${1#"$PC_ROOT"/} start=$SECONDS status=0 log
    log=${name#*/}
    log=$PC_BUILD/logs/${log//\//-}.log
    mkdir -p "$PC_BUILD/logs"
    PC_NOTICE_FD=9 "$1" 9>&2 >"$log" 2>&1 </dev/null || status=$?
    case $status in
    0) count 1 0 0 && print_result ok "$name" $((SECONDS - start)) ;;
    "$SKIP_STATUS") count 0 0 1 && cat "$log" && print_result SKIP "$name" $((SECONDS - start)) ;;
    *) count 0 1 0 && cat "$log" && print_result FAIL "$name" $((SECONDS - start)) ;;
    esac
}

# steps_into FILE PROGRAM...: runs them in turn, and writes their counts to the file.
steps_into() {
    local file=$1 program passed=0 failed=0 skipped=0
    shift
    for program; do step "$program"; done
    echo "$passed $failed $skipped" >"$file"
}

# side_by_side PROGRAM... -- PROGRAM...: runs the two lists at once, each in its own order.
side_by_side() {
    local first=() files=("$PC_BUILD"/logs/{first,second}.counts) file counts
    while [[ $1 != -- ]]; do first+=("$1") && shift; done
    shift
    mkdir -p "$PC_BUILD/logs"
    # Nothing goes down the pipe. Unlike a job started with &, both its ends still answer Ctrl-C.
    { steps_into "${files[0]}" "${first[@]}" >&3 3>&- | steps_into "${files[1]}" "$@" 3>&-; } 3>&1
    for file in "${files[@]}"; do
        read -ra counts <"$file"
        count "${counts[@]}"
    done
}

# For the EXIT trap, so that a failure in set-up also ends with the closing line.
close_tally() {
    local status=$? line
    ((status == 0 || failed > 0)) || count 0 1 0
    line="$passed passed, $failed failed"
    ((skipped == 0)) || line+=", $skipped skipped"
    echo "$line"
    exit $((failed > 0 || passed == 0))
}
