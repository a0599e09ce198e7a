#!/usr/bin/env bash
# usage: misuses.sh SOURCE COMPILER...
# Each misuse in SOURCE fails a static assertion that says what its comment says.
set -euo pipefail

source=$1
shift
failures=$("$@" -std=c++17 -fsyntax-only -x c++ "$source" 2>&1 | grep -E 'error: static.assert') || true
mapfile -t expected < <(sed -n 's|.*; *// ||p' "$source")
((${#expected[@]}))
for words in "${expected[@]}"; do
    grep -qF "$words" <<<"$failures" || { echo "no error says: $words" && exit 1; }
done
