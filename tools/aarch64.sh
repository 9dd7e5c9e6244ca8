#!/usr/bin/env bash
# On an x86-64 Debian, builds for AArch64 into build-aarch64 and runs that under QEMU. The demo's
# counts and simulated times must be the host's, and the tests of the engines and the API must pass.
# Arguments go to ctest:
#   tools/aarch64.sh -R SubGroups
# It needs Linux 6.7, and changes nothing outside the tree but for the host's packages.
set -euo pipefail

# shellcheck source=tools/setup.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/setup.sh"
cd -- "$MPPASIM_ROOT"
root=$PWD/build-aarch64/root
apps=(aes fir iir hmm)

unpack_packages() {
  local packages link
  packages=$(mppasim_packages libraries test-libraries | paste -sd ,)
  rm -rf -- "$root.partial"
  mkdir -p -- "$root.partial"
  # shellcheck disable=SC1091 # It names the host's release.
  mmdebstrap --variant=extract --architectures=arm64 --skip=check/qemu \
    --include="g++,$packages" "$(source /etc/os-release && echo "$VERSION_CODENAME")" "$root.partial"
  # A link must stay inside the folder.
  find "$root.partial" -type l -lname '/*' | while read -r link; do
    ln -sfnr -- "$root.partial$(readlink -- "$link")" "$link"
  done
  mv -- "$root.partial" "$root"
}

# In namespaces of its own, the script can tell the kernel to start AArch64 programs in QEMU.
if [[ -z ${QEMU_LD_PREFIX:-} ]]; then
  mppasim_install cross-tools
  mppasim_build all
  # PoCL would take hours under QEMU, so the tests get the results that it gives here.
  export MPPASIM_TEST_REFERENCES=$PWD/build-aarch64/references
  mkdir -p -- "$MPPASIM_TEST_REFERENCES"
  ctest --test-dir build --parallel "$(nproc)" --quiet --tests-regex '^(OddShapes|Walks|Seeds/RandomKernels.Agree)'
  [[ -d $root ]] || unpack_packages
  QEMU_LD_PREFIX=$root exec unshare --map-root-user --mount tools/aarch64.sh "$@"
fi
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
export QEMU_CPU=neoverse-n1 # NEON alone, which QEMU runs faster than SVE.

cmake --preset aarch64 --log-level=WARNING
cmake --build build-aarch64 --target mppasim "${apps[@]}" api_test engines_test

# figures BUILD APP
figures() {
  local arguments=(--kernel both)
  [[ $2 != hmm ]] || arguments=(demo "${arguments[@]}")
  "$1/bin/mppasim" run --json "$1/$2.json" -- "$1/bin/$2" "${arguments[@]}" >"$1/$2.log" 2>&1
  jq '.launches[]' "$1/$2.json"
}
for app in "${apps[@]}"; do
  figures build "$app" >build-aarch64/expected.json
  figures build-aarch64 "$app" | diff build-aarch64/expected.json -
  echo "$app: the same figures for $(jq -s length build-aarch64/expected.json) launches"
done

# These would load the library into the host's own programs, or PoCL into ours.
ctest --test-dir build-aarch64 --parallel "$(nproc)" --output-on-failure --no-tests=error \
  --label-regex '^(api|engines)_test$' --exclude-regex 'Clinfo|PyOpenCl|SharesAProcessWithPocl' "$@"
