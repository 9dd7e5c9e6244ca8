#!/usr/bin/env bash
# Runs clang-format, shellcheck, ESLint, tsc, flake8, mypy and clang-tidy on the files given, or on
# all code. It changes none of them. It also checks that each C++ header among them compiles alone,
# and checks the layers of the whole tree and the links of the whole manual.
set -euo pipefail

# shellcheck source=tools/setup.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/setup.sh"
mppasim_install linters test-libraries test-tools
export MPPASIM_LLVM

# Prints "TARGET<tab>FILE" for each source file that the build compiles.
compiled_files() {
  jq -r --arg root "$MPPASIM_ROOT/" '.[]
    | [(.command | capture("CMakeFiles/(?<name>[^/]+)\\.dir/").name), (.file | ltrimstr($root))]
    | @tsv' build-dev/compile_commands.json
}

# Lints "FILE<tab>FILE..." as one translation unit. Nearly all of clang-tidy's time goes into the
# headers of libraries, which a target's files share.
# shellcheck disable=SC2317 # xargs calls it.
tidy_together() {
  local sources source included=()
  IFS=$'\t' read -r -a sources <<<"$1"
  for source in "${sources[@]:1}"; do
    included+=(--extra-arg=-include "--extra-arg=$PWD/$source")
  done
  local report
  if ! report=$("clang-tidy-$MPPASIM_LLVM" -p build-dev --quiet "${included[@]}" "${sources[0]}" 2>&1); then
    echo "$report"
    return 1
  fi
}
export -f tidy_together

files=()
for file in "$@"; do
  files+=("$(realpath -e --relative-to="$MPPASIM_ROOT" -- "$file")")
done
cd -- "$MPPASIM_ROOT"
if (($# == 0)); then
  mapfile -t files < <(find .ci apps device_sim kernels runtime tests tools -type f | sort)
fi
cmake --preset dev --log-level=WARNING >/dev/null

declare -A target_of=() units=()
while IFS=$'\t' read -r target file; do
  target_of[$file]=$target
done < <(compiled_files)

formatted=() headers=() scripts=() page_scripts=() python=()
for file in "${files[@]}"; do
  case $file in
    *.sh | .ci/run) scripts+=("$file") ;;
    *.js) page_scripts+=("$file") ;;
    *.py) python+=("$file") ;;
    kernels/*.h | *.cl) formatted+=("$file") ;;
    *.h) formatted+=("$file") headers+=("$file") ;; # clang-tidy sees it where it is included.
    *.cpp | *.c)
      formatted+=("$file")
      units[${target_of[$file]:-$file}.${file##*.}]+=$file$'\t'
      ;;
  esac
done

status=0
tools/check_layers.sh || status=1
tools/check_links.sh || status=1
if ((${#headers[@]} > 0)); then
  # A header that is the first include of another is proved along with that one. Clang's tools give
  # a header the flags of the nearest source file, which may not use LLVM.
  first_includes=$(grep -hm 1 '^#include' "${headers[@]}" | cut -d '"' -f 2 || true)
  printf '%s\n' "${headers[@]}" | grep -vxFf <(echo "$first_includes") |
    xargs -n 8 -P "$(nproc)" "clang-check-$MPPASIM_LLVM" -p build-dev --extra-arg=-w \
      "--extra-arg=-isystem$("llvm-config-$MPPASIM_LLVM" --includedir)" || status=1
fi
if ((${#formatted[@]} > 0)); then
  "clang-format-$MPPASIM_LLVM" --dry-run --Werror "${formatted[@]}" || status=1
fi
if ((${#scripts[@]} > 0)); then
  shellcheck --external-sources "${scripts[@]}" || status=1
fi
if ((${#page_scripts[@]} > 0)); then
  # A Node.js that isn't Debian's doesn't look there for ESLint's modules.
  NODE_PATH=/usr/share/nodejs eslint --format unix "${page_scripts[@]}" || status=1
  tsc --project tools/mppasim/report/views/page || status=1
fi
if ((${#python[@]} > 0)); then
  /usr/bin/python3 -m flake8 "${python[@]}" || status=1
  for code in tools/python/mppasim tools/gdb/mppasim-gdb.py; do
    # pytest's own decorators have no types.
    /usr/bin/python3 -m mypy --strict --allow-untyped-decorators --cache-dir build-dev/mypy "$code" || status=1
  done
fi
if ((${#units[@]} > 0)); then
  # shellcheck disable=SC2016 # The inner shell expands it.
  printf '%s\0' "${units[@]}" |
    xargs -0 -n 1 -P "$(nproc)" bash -c 'tidy_together "$1"' tidy || status=1
fi
exit "$status"
