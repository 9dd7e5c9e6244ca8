"""Prints MPPA_PAGE_SIZE as a kernel sees it, and whether its binary came from PyOpenCL's cache."""

import numpy
import pyopencl
import pyopencl.array

context = pyopencl.create_some_context(interactive=False)
queue = pyopencl.CommandQueue(context)
source = "kernel void k(global int* size) { *size = MPPA_PAGE_SIZE; }"
program = pyopencl.Program(context, source).build()
size = pyopencl.array.empty(queue, 1, numpy.int32)
program.k(queue, (1,), None, size.data)
print(size.get()[0], "built" if program.source else "cached")
