#!/usr/bin/env bash
# Prints the table of docs/results/apps.md: align and nbody on 1, 2 and 4 simulated boards, and
# their references on one host thread and on all. Arguments go to `mppasim run`:
#   tools/boards.sh --device coolidge
set -euo pipefail

# shellcheck source=tools/setup.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/setup.sh"
mppasim_build mppasim align nbody

bin=$MPPASIM_ROOT/build/bin
options=("$@")
results=$(mktemp -d)
trap 'rm -rf -- "$results"' EXIT
export LC_ALL=C

# run APP BOARDS THREADS
run() {
  "$bin/mppasim" run "${options[@]}" --set boards="$2" --json "$results/run.json" -- \
    "$bin/$1" --boards "$2" --host-threads "$3" >"$results/report" 2>&1 ||
    { cat "$results/report" >&2 && exit 1; }
}

# on_boards APP BOARDS
on_boards() {
  run "$1" "$2" "$(nproc)"
  jq -r '.totals | [.elapsed_ns, .energy_j, .static_energy_j, .migrated_bytes] | @tsv' \
    "$results/run.json" |
    awk -v app="$1" -v boards="$2" '{
      printf "| `%s` | %d board%s | %.2f | %.1f | %.1f | %.1f |\n",
        app, boards, boards == 1 ? "" : "s", $1 / 1e6, $2 * 1e3, $3 * 1e3, $4 / 1024 }'
}

# on_host APP THREADS takes the best of five runs.
on_host() {
  for _ in 1 2 3 4 5; do
    run "$1" 1 "$2"
    sed -n 's/^time of the reference.*: \(.*\) ms$/\1/p' "$results/report"
  done | sort -n |
    awk -v app="$1" -v threads="$2" 'NR == 1 {
      printf "| `%s` | host, %d thread%s | %.0f | | | |\n",
        app, threads, threads == 1 ? "" : "s", $1 }'
}

echo '| App | On | Time, ms | Energy, mJ | Of it static, mJ | Migrated, KiB |'
echo '|---|---|--:|--:|--:|--:|'
for app in align nbody; do
  for boards in 1 2 4; do
    on_boards "$app" "$boards"
  done
  on_host "$app" 1
  on_host "$app" "$(nproc)"
done
