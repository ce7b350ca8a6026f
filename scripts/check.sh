#!/usr/bin/env bash
# Runs a command line of the shared `check` tool. It succeeds if the cases that fail are exactly
# those whose recorded outputs are wrong, and each by its values alone.
set -euo pipefail

report=$("$@") || true
echo "$report"
[[ $report =~ [1-9][0-9]*\ passed,\ [0-9]+\ failed,\ 0\ skipped$ ]] || exit 1

known=$(dirname "$0")/../tests/wrong_expectations.txt
diff --label "expected to fail" <(grep -v '^#' "$known" | sort) --label "failed" --unified=0 \
  <(sed -nE 's/^FAIL (\S+) \[.*\] output [0-9]+ differs .*/\1/p; s/^FAIL //p' <<<"$report" | sort)
echo "Those that failed are the ones in tests/wrong_expectations.txt."
