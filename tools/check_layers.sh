#!/usr/bin/env bash
# Fails on an include that goes against layers.txt. It checks the tree that is given, or this one.
set -euo pipefail

tools=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
cd -- "${1:-$tools/..}"

# shellcheck disable=SC2016 # These are awk's variables.
check='
  function holds(folder, path) { return index(path "/", folder "/") == 1 }
  function layerOf(path,  folder, best) {
    for (folder in rank)
      if (holds(folder, path) && length(folder) > length(best))
        best = folder
    return best
  }
  function refuse(reason) { printf "%s:%d: %s\n", FILENAME, FNR, reason; status = 1 }

  NR == FNR { if (NF > 0 && $1 != "#") { rank[$1] = NR; banned[$1] = $0 } next }
  FNR == 1 && (own = layerOf(FILENAME)) == "" { refuse("its folder is not in tools/layers.txt") }
  /^# *include *["<]/ && own != "" {
    split($0, parts, /["<>]/)
    other = layerOf(parts[2])
    if (other != "" && rank[other] > rank[own] && !holds(own, other) || holds("tests", parts[2]))
      refuse(own " may not include " parts[2] ", which comes later in tools/layers.txt")
    if (parts[2] ~ /\.\.\//)
      refuse("name " parts[2] " from the root of the tree")
    for (i = split(banned[own], words, " "); i > 1; --i)
      if (index(parts[2], words[i]) == 1)
        refuse(own " must do without " parts[2])
  }
  END { exit status }'
find apps device_sim kernels runtime tools -regex '.*\.\(h\|c\|cpp\|cl\|def\)' \
  -exec awk "$check" "$tools/layers.txt" {} +
