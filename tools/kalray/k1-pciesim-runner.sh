#!/bin/sh
# k1-pciesim-runner [OPTIONS] PROGRAM [ARGUMENT...] is `mppasim run` on the device mppa256-k1.
set -eu

export MPPASIM_DEVICE="${MPPASIM_DEVICE:-mppa256-k1}"
exec "$(dirname -- "$(readlink -f -- "$0")")/mppasim" run "$@"
