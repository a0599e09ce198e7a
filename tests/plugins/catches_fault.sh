#!/usr/bin/env bash
# catches_fault.sh SUITE PLUGIN FAULT CHECK: with that fault, the suite fails at that check.
set -euo pipefail

status=0
output=$(PLUGIN_FAULT=$3 "$1" "$2") || status=$?
grep -A1 '^not ok' <<<"$output"
((status == 1)) && grep -q "^not ok [0-9]* - $4\$" <<<"$output"
