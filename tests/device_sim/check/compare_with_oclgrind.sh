#!/bin/bash
# Runs each pair under Oclgrind and under mppasim, and prints their verdicts as a Markdown table.
# Usage: compare_with_oclgrind.sh [BUILD_FOLDER]. It needs Debian's oclgrind.
set -euo pipefail

build=${1:-build}
cases=$build/tests/check_cases

# Prints "report", "silent" or "fails". Any output of the checker's counts as a report.
outcome() {
  local output status=0
  output=$(timeout 20 "$@" 2>&1) || status=$?
  # Oclgrind may crash after it has reported a misuse of the API.
  if ((status > 128)) && [[ $* == *" defect "* ]] && grep -q 'OpenCL runtime error detected' <<<"$output"; then
    echo report
  elif ((status > 1)) || grep -q 'OCLGRIND FATAL ERROR' <<<"$output"; then
    echo fails
  elif grep -qvE '^(== |mppasim: (no defects|checked|[0-9]+ launch|no launch|note)|$)' <<<"$output"; then
    echo report
  else
    echo silent
  fi
}

mppasim_outcome() {
  local status=0
  "$build/bin/mppasim" check -- "$@" >/dev/null 2>&1 || status=$?
  case $status in 0) echo silent ;; 1) echo report ;; *) echo fails ;; esac
}

# Takes the case's name, and then the command that gives an outcome.
verdict() {
  local name=$1
  shift
  case "$("$@" "$cases" defect "$name") $("$@" "$cases" correct "$name")" in
  'report silent') echo right ;;
  'silent silent') echo misses ;;
  *fails*) echo "can't run" ;;
  *) echo 'false alarm' ;;
  esac
}

oclgrind=(outcome oclgrind --data-races --uninitialized --check-api)
echo '| Pair | Kind | mppasim | Oclgrind | Oclgrind, not optimised |'
echo '|---|---|---|---|---|'
"$cases" list 2>&1 | while read -r _ name _ kind _; do
  [[ $name == end ]] && break
  echo "| \`$name\` | ${kind%:} | $(verdict "$name" mppasim_outcome) |" \
    "$(verdict "$name" "${oclgrind[@]}") |" \
    "$(verdict "$name" "${oclgrind[@]}" --build-options -cl-opt-disable) |"
done
