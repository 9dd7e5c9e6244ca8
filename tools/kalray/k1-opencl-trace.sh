#!/bin/sh
# k1-opencl-trace [OPTIONS] -- PROGRAM [ARGUMENT...] is `mppasim trace` on the device mppa256-k1.
# Without -o, the trace goes to opencl.trace in the working folder.
set -eu

names_output() {
  for word; do
    case $word in
      -o* | --output | --output=*) return 0 ;;
      --) break ;;
    esac
  done
  return 1
}

names_output "$@" || set -- -o opencl.trace "$@"
export MPPASIM_DEVICE="${MPPASIM_DEVICE:-mppa256-k1}"
exec "$(dirname -- "$(readlink -f -- "$0")")/mppasim" trace "$@"
