#!/usr/bin/env bash
# Runs piglit's OpenCL tests on mppasim, and fails unless all pass but those that
# tests/conformance/piglit.txt lists. Arguments go to `piglit run`:
#   tools/piglit.sh --exclude-tests builtin
# The device is mppa256-wide unless MPPASIM_DEVICE names another. Results go to build/piglit.
set -euo pipefail

# shellcheck source=tools/setup.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/setup.sh"
mppasim_install piglit
mppasim_build mppasim_icd

results=$MPPASIM_ROOT/build/piglit
# Piglit's modules are installed for Debian's own Python.
PATH=/usr/bin:$PATH PIGLIT_COMPRESSION=none OCL_ICD_VENDORS=$MPPASIM_ROOT/build/ \
  MPPASIM_DEVICE=${MPPASIM_DEVICE:-mppa256-wide} MPPASIM_CACHE=$MPPASIM_ROOT/build/cache \
  piglit run cl "$results" --overwrite --all-concurrent --timeout 300 --log-level dummy "$@" >&2

jq -r '[.tests[].result] | group_by(.) | map("\(length) \(.[0])") | "piglit: " + join(", ")' \
  "$results/results.json"
jq -e '.tests | length > 0' "$results/results.json" >/dev/null
unexpected=$(jq -r '.tests | to_entries[] | select(.value.result != "pass")
  | "\(.value.result) \(.key)"' "$results/results.json" |
  { grep -vxFf "$MPPASIM_ROOT/tests/conformance/piglit.txt" || true; })
if [[ -n $unexpected ]]; then
  printf 'Not expected:\n%s\n' "$unexpected"
  exit 1
fi
