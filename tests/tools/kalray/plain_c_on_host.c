// The kernels of plain_c.cl as functions of the host.
// NOLINTBEGIN: the kernels are odd on purpose.
#define _GNU_SOURCE
#define __kernel
#define __global
#define __constant
#define __local
#include "tests/tools/kalray/plain_c.cl"
// NOLINTEND
