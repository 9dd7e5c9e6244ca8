#!/usr/bin/env bash
# Runs suites of an already built OpenCL-CTS on mppasim, and prints a row of a table for each.
#   tools/conformance.sh CTS_BUILD_FOLDER [SUITE...]
# The device is mppa256-wide unless MPPASIM_DEVICE names another. Logs go to build/conformance.
# spirv_new looks for its assembled modules in the folder spirv_bin beside its program.
set -euo pipefail

# A suite's name, its program and its arguments. The long suites run in their quick modes.
suites='
computeinfo             computeinfo/test_computeinfo
api                     api/test_api
basic                   basic/test_basic
buffers                 buffers/test_buffers
events                  events/test_events
compiler                compiler/test_compiler
atomics                 atomics/test_atomics
c11_atomics             c11_atomics/test_c11_atomics -internalIterations 100 -noGlobalVariables -noGenericAddressSpace
generic_address_space   generic_address_space/test_generic_address_space
workgroups              workgroups/test_workgroups
pipes                   pipes/test_pipes
printf                  printf/test_printf
vectors                 vectors/test_vectors
relationals             relationals/test_relationals
commonfns               commonfns/test_commonfns
geometrics              geometrics/test_geometrics
select                  select/test_select -w
half                    half/test_half -w
integer_ops             integer_ops/test_integer_ops integer_* quick_*
multiple_device_context multiple_device_context/test_multiples
device_partition        device_partition/test_device_partition
profiling               profiling/test_profiling
image_info              images/clGetInfo/test_cl_get_info
image_copy              images/clCopyImage/test_cl_copy_images
image_fill              images/clFillImage/test_cl_fill_images
image_read_write        images/clReadWriteImage/test_cl_read_write_images
image_methods           images/kernel_image_methods/test_kernel_image_methods
image_kernels           images/kernel_read_write/test_image_streams CL_RGBA
image_orders            images/kernel_read_write/test_image_streams 1D
image_samplerless       images/samplerlessReads/test_samplerless_reads
math_brute_force        math_brute_force/test_bruteforce -w -[256]
conversions             conversions/test_conversions -w -[512]
svm                     SVM/test_svm
device_execution        device_execution/test_device_execution
non_uniform_work_group  non_uniform_work_group/test_non_uniform_work_group
subgroups               subgroups/test_subgroups
spirv_new               spirv_new/test_spirv_new
'

if (($# == 0)) || [[ ! -d $1/test_conformance ]]; then
  echo "usage: $0 CTS_BUILD_FOLDER [SUITE...], where the folder holds test_conformance" >&2
  exit 2
fi
cts=$(realpath -- "$1/test_conformance")
shift
mapfile -t known < <(awk 'NF { print $1 }' <<<"$suites")
for name in "$@"; do
  if ! printf '%s\n' "${known[@]}" | grep -qxF -- "$name"; then
    echo "There is no suite '$name'. The suites are: ${known[*]}" >&2
    exit 2
  fi
done
(($# > 0)) || set -- "${known[@]}"

# shellcheck source=tools/setup.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/setup.sh"
mppasim_build mppasim_icd
logs=$MPPASIM_ROOT/build/conformance
mkdir -p -- "$logs"
export OCL_ICD_VENDORS=$MPPASIM_ROOT/build/
export MPPASIM_DEVICE=${MPPASIM_DEVICE:-mppa256-wide}

status=0
printf '| Suite | Passed | Failed | Skipped |\n|---|--:|--:|--:|\n'
for name in "$@"; do
  read -r -a words < <(awk -v name="$name" '$1 == name' <<<"$suites")
  program=$cts/${words[1]}
  results=$logs/$name.json
  rm -f -- "$results"
  # Some suites look for their files in the current folder.
  (cd -- "$(dirname -- "$program")" &&
    CL_CONFORMANCE_RESULTS_FILENAME=$results "$program" "${words[@]:2}") \
    >"$logs/$name.log" 2>&1 </dev/null || status=1
  if [[ -s $results ]]; then
    jq -r --arg name "$name" '[.results[]] as $all
      | def count($kind): $all | map(select(. == $kind)) | length;
      "| \($name) | \(count("pass")) | \(count("fail")) | \(count("skip")) |"' "$results"
  else
    echo "| $name | did not finish | | |"
    status=1
  fi
done
exit "$status"
