# shellcheck shell=bash
# Source this file from bash. It installs what a build needs, sets MPPASIM_ROOT and MPPASIM_LLVM, and
# defines mppasim_install and mppasim_build. It prints on stderr only.

MPPASIM_ROOT=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)
MPPASIM_LLVM=$(<"$MPPASIM_ROOT/cmake/llvm-version")

# mppasim_packages GROUP... prints those groups' lines of packages.txt.
mppasim_packages() {
  sed -e 's/[[:space:]]*#.*//' -e "s/@/$MPPASIM_LLVM/g" "$MPPASIM_ROOT/tools/packages.txt" |
    awk -v wanted=" $* " '/^\[/ { on = index(wanted, " " substr($0, 2, length - 2) " "); next }
                          on && NF' | sort -u
}

# Prints the first of "NAME|NAME..." that apt can install.
mppasim_candidate() {
  local name
  for name in ${1//|/ }; do
    [[ -z $(apt-cache madison "$name" 2>/dev/null) ]] || break
  done
  echo "$name"
}

mppasim_missing_packages() {
  local line names
  for line in $(mppasim_packages "$@"); do
    names=$line
    [[ $line != *'|'* ]] || names=$(mppasim_candidate "$line")
    # shellcheck disable=SC2016 # dpkg-query expands this field.
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$names" 2>/dev/null) == installed* ]] || echo "$names"
  done
}

# environment.yml has brought all but this.
mppasim_complete_conda() {
  [[ -f $CONDA_PREFIX/lib/node_modules/chart.js/dist/chart.min.js ]] ||
    npm install --silent --global --prefix "$CONDA_PREFIX" chart.js@3
}

# mppasim_install GROUP... installs what is missing of those groups of packages.txt.
mppasim_install() {
  if [[ -x ${CONDA_PREFIX:-/nowhere}/bin/llvm-spirv-$MPPASIM_LLVM ]]; then
    mppasim_complete_conda
    return
  elif ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian. Going on in the hope that the equivalents of the packages in" \
      "$MPPASIM_ROOT/tools/packages.txt are installed. If not, see environment.yml."
    return 0
  fi

  local missing as_root=(env DEBIAN_FRONTEND=noninteractive)
  mapfile -t missing < <(mppasim_missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")

  if command -v "${as_root[0]}" >/dev/null; then
    # An unrelated source that fails to update need not stop the installation.
    "${as_root[@]}" apt-get update -qq || true
    mapfile -t missing < <(mppasim_missing_packages "$@") # Only now may apt know the candidates.
    ((${#missing[@]} > 0)) || return 0
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" && return 0
  fi
  echo "Some packages are missing. Run this as root, then try again:"
  echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}"
  return 1
} >&2

# mppasim_build [TARGET...] builds the targets, or everything, in $MPPASIM_ROOT/build. A new build
# has no tests, which need more packages, until the target is `all`.
mppasim_build() (
  cd -- "$MPPASIM_ROOT" || exit
  local tests=OFF
  if [[ ${1:-all} == all ]]; then
    mppasim_install test-libraries test-tools || exit
    tests=ON
  fi
  # CMake refuses a cache that was made before the tree was moved or copied.
  if ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$MPPASIM_ROOT" build/CMakeCache.txt; then
    cmake --preset default --fresh --log-level=WARNING -DBUILD_TESTING=$tests || exit
  elif [[ ! -f build/build.ninja ]] ||
    { [[ $tests == ON ]] && ! grep -qx 'BUILD_TESTING:BOOL=\(ON\|TRUE\)' build/CMakeCache.txt; }; then
    cmake --preset default --log-level=WARNING -DBUILD_TESTING=$tests || exit
  fi
  cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" ${1:+--target} "$@"
) >&2

mppasim_install tools libraries
