// Four tasks and three kernels of four work-groups need none of each other's results. On an
// out-of-order queue they fill the 16 units side by side; with --in-order they take turns.
#include "common.h"

#include <stdio.h>
#include <string.h>

enum { Tasks = 4, Commands = Tasks + 3, UnitsPerKernel = 4 };

static double milliseconds(cl_event event, cl_profiling_info moment) {
  cl_ulong nanoseconds = 0;
  CHECK(clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, NULL));
  return (double)nanoseconds / 1e6;
}

int main(int argc, char** argv) {
  const bool isInOrder = argc == 2 && strcmp(argv[1], "--in-order") == 0;
  if (argc > 1 && !isInOrder) {
    fprintf(stderr, "usage: %s [--in-order]\n", argv[0]);
    return 2;
  }

  Board board = openBoard(isInOrder ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem a = newVector(&board, 1);
  cl_mem b = newVector(&board, 2);
  cl_mem sums[Commands];
  cl_event done[Commands];
  for (int i = 0; i < Commands; ++i)
    sums[i] = newVector(&board, 0);
  // The vectors cross the host link one at a time. Sending them first lets all start together.
  CHECK(clEnqueueMigrateMemObjects(board.queue, (cl_uint)board.vectorCount, board.vectors, 0, 0,
                                   NULL, NULL));
  CHECK(clFinish(board.queue));
  for (int i = 0; i < Commands; ++i) {
    setOperands(&board, sums[i], a, b);
    if (i < Tasks)
      CHECK(clEnqueueTask(board.queue, board.add, 0, NULL, &done[i]));
    else
      enqueueAdd(&board, UnitsPerKernel, NULL, &done[i]);
  }
  CHECK(clFinish(board.queue));

  bool isRight = true;
  for (int i = 0; i < Commands; ++i) {
    printf("%-6s from %6.2f to %6.2f ms: ", i < Tasks ? "task" : "kernel",
           milliseconds(done[i], CL_PROFILING_COMMAND_START),
           milliseconds(done[i], CL_PROFILING_COMMAND_END));
    isRight &= checkVector(&board, sums[i], 3, NULL);
    CHECK(clReleaseEvent(done[i]));
  }
  closeBoard(&board);
  return isRight ? 0 : 1;
}
