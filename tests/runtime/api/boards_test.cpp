// A context with three boards. The settings are read once, so these tests have their own program.
#include "tests/runtime/api/api_test.h"

#include <algorithm>
#include <cstdlib>
#include <random>
#include <set>
#include <span>

namespace mppasim::test {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

/// The time of one crossing of a host link, with the settings below.
constexpr cl_ulong hop(std::size_t bytes) { return 1000 + bytes; }

class Boards : public testing::Test {
protected:
  static constexpr unsigned boardCount = 3;

  Boards() {
    setenv("MPPASIM_SET",
           "boards=3 global_memory=4M latencies.host_link_ns=1000 bandwidths.host_link=1GB/s", 1);
    context = create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr);
    for (cl_device_id board : infoList<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES))
      queues.push_back(newQueue(board));
    const char* source = "kernel void add(global int* p) { p[0] += 1; }\n"
                         "kernel void look(global const int* p) {}\n";
    program = create(clCreateProgramWithSource, context, 1, &source, nullptr);
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  }

  [[nodiscard]] Queue newQueue(cl_device_id device) const {
    return create(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
  }

  [[nodiscard]] Memory buffer(std::size_t size, cl_mem_flags flags = 0) {
    void* data = (flags & CL_MEM_COPY_HOST_PTR) != 0 ? host.data() : nullptr;
    return create(clCreateBuffer, context, flags, size, data);
  }

  [[nodiscard]] Memory bufferOn(unsigned board, std::size_t size, cl_mem_flags flags = 0) {
    Memory memory = buffer(size, flags);
    check(submit(clEnqueueWriteBuffer, queues[board], memory, CL_TRUE, 0, size, host.data()));
    return memory;
  }

  static Memory part(cl_mem whole, std::size_t origin, std::size_t size) {
    const cl_buffer_region region{origin, size};
    return create(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }

  [[nodiscard]] Kernel kernel(const char* name, cl_mem argument) const {
    Kernel kernel = TestDevice::kernel(program, name);
    setArguments(kernel, argument);
    return kernel;
  }

  [[nodiscard]] cl_int tryOn(unsigned board, const char* name, cl_mem argument) const {
    return submit(clEnqueueTask, queues[board], kernel(name, argument));
  }

  /// Waits for the command, and gives the time from its enqueueing to its start.
  static cl_ulong delayOf(cl_event event) {
    check(waitFor(event));
    return startOf(event) -
           info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_QUEUED);
  }

  static cl_ulong lengthOf(cl_event event) {
    check(waitFor(event));
    return endOf(event) - startOf(event);
  }

  [[nodiscard]] cl_ulong delayOn(unsigned board, const char* name, cl_mem argument) const {
    return delayOf(after({}, clEnqueueTask, queues[board], kernel(name, argument)));
  }

  [[nodiscard]] Event migrate(unsigned board, cl_mem memory,
                              cl_mem_migration_flags flags = 0) const {
    return after({}, clEnqueueMigrateMemObjects, queues[board], 1, &memory, flags);
  }

  Owned<cl_context> context;
  std::vector<Queue> queues;
  Program program;
  std::vector<cl_int> host = std::vector<cl_int>(mebibyte);
};

TEST_F(Boards, WrittenDataMovesByWayOfTheHost) {
  const Memory data = bufferOn(0, 5000);
  EXPECT_EQ(delayOn(0, "add", data), 0U);
  EXPECT_EQ(delayOn(1, "add", data), 2 * hop(5000));
  EXPECT_EQ(delayOn(1, "add", data), 0U);
  EXPECT_EQ(delayOn(0, "add", data), 2 * hop(5000));
  // The host reads it from where it is, whichever queue it asks.
  const Event read = after({}, clEnqueueReadBuffer, queues[2], data, CL_TRUE, 0, 400, host.data());
  EXPECT_EQ(delayOf(read) + lengthOf(read), hop(400));
  EXPECT_EQ(host[0], 4);
}

TEST_F(Boards, ReadersKeepTheirCopiesUntilAWrite) {
  const Memory data = bufferOn(0, 5000);
  EXPECT_EQ(delayOn(1, "look", data), 2 * hop(5000));
  EXPECT_EQ(delayOn(2, "look", data), hop(5000));
  EXPECT_EQ(delayOn(0, "look", data), 0U);
  EXPECT_EQ(delayOn(1, "add", data), 0U);
  EXPECT_EQ(delayOn(0, "look", data), 2 * hop(5000));
}

TEST_F(Boards, ANewBufferCostsOnlyTheDataThatItWasGiven) {
  const Memory blank = buffer(5000);
  EXPECT_EQ(delayOn(1, "look", blank), 0U);
  EXPECT_EQ(delayOn(2, "add", blank), 0U);
  const Memory given = buffer(5000, CL_MEM_COPY_HOST_PTR);
  EXPECT_EQ(delayOn(1, "look", given), hop(5000));
  EXPECT_EQ(delayOn(0, "look", given), hop(5000));
}

TEST_F(Boards, OnOneBoardTheHostsDataCrossesOnceBeforeItsFirstUse) {
  cl_device_id board = info<cl_device_id>(clGetCommandQueueInfo, queues[0], CL_QUEUE_DEVICE);
  context = create(clCreateContext, nullptr, 1, &board, nullptr, nullptr);
  queues.clear();
  queues.push_back(newQueue(board));
  queues.push_back(newQueue(board));
  const char* source = "kernel void look(global const int* p) {}";
  program = create(clCreateProgramWithSource, context, 1, &source, nullptr);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));

  for (const cl_mem_flags flag : {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR}) {
    const Memory given = create(clCreateBuffer, context, flag, 5000, host.data());
    const Event first = after({}, clEnqueueTask, queues[0], kernel("look", given));
    EXPECT_EQ(delayOn(1, "look", given), hop(5000));
    EXPECT_EQ(delayOf(first), hop(5000));
    EXPECT_EQ(delayOn(0, "look", given), 0U);
  }
  EXPECT_EQ(delayOn(0, "look", buffer(5000)), 0U);
  EXPECT_EQ(delayOn(0, "look", bufferOn(0, 5000, CL_MEM_COPY_HOST_PTR)), 0U);
  const Memory moved = buffer(5000, CL_MEM_COPY_HOST_PTR);
  EXPECT_EQ(lengthOf(migrate(0, moved)), hop(5000));
  EXPECT_EQ(delayOn(0, "look", moved), 0U);
}

TEST_F(Boards, ASecondQueueWaitsForACopyThatIsOnItsWay) {
  const Memory data = bufferOn(0, mebibyte);
  const Queue second =
      newQueue(info<cl_device_id>(clGetCommandQueueInfo, queues[1], CL_QUEUE_DEVICE));
  check(tryOn(1, "look", data));
  EXPECT_EQ(delayOf(after({}, clEnqueueTask, second, kernel("look", data))), 2 * hop(mebibyte));
}

TEST_F(Boards, EachBoardHasItsOwnLink) {
  const Memory whole = buffer(2 * mebibyte);
  const auto write = [&](unsigned board) {
    return after({}, clEnqueueWriteBuffer, queues[board], whole, CL_FALSE, board * mebibyte,
                 mebibyte, host.data());
  };
  const std::array writes{write(0), write(1)};
  EXPECT_EQ(delayOf(writes[1]) + delayOf(writes[0]), 0U);
  EXPECT_EQ(delayOn(1, "add", part(whole, mebibyte, mebibyte)), 0U);
  EXPECT_EQ(delayOn(2, "look", whole), hop(mebibyte) + hop(2 * mebibyte));
}

TEST_F(Boards, OnlyTheRowsOfARectangleMove) {
  const Memory grid = bufferOn(0, 100 * 100);
  const Triple origin{};
  const Triple column{3, 100, 1};
  check(submit(clEnqueueWriteBufferRect, queues[1], grid, CL_TRUE, origin.data(), origin.data(),
               column.data(), 100, 0, 0, 0, host.data()));
  EXPECT_EQ(delayOn(0, "look", grid), 2 * hop(300));
}

TEST_F(Boards, MigrationPaysAheadOfTheKernel) {
  const Memory data = bufferOn(0, 5000);
  EXPECT_EQ(lengthOf(migrate(0, data)), 0U);
  EXPECT_EQ(lengthOf(migrate(1, data)), 2 * hop(5000));
  EXPECT_EQ(delayOn(1, "look", data), 0U);
  EXPECT_EQ(lengthOf(migrate(0, data, CL_MIGRATE_MEM_OBJECT_HOST)), hop(5000));
  EXPECT_EQ(delayOn(1, "look", data), hop(5000));
  EXPECT_EQ(lengthOf(migrate(2, data, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)), 0U);
  EXPECT_EQ(delayOn(2, "look", data), 0U);

  const Memory table = buffer(5000, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR);
  for (unsigned board = 0; board < boardCount; ++board)
    EXPECT_EQ(lengthOf(migrate(board, table)), hop(5000));
  EXPECT_EQ(delayOn(0, "look", table), 0U);
}

TEST_F(Boards, EachHasItsOwnCapacity) {
  std::array big{bufferOn(0, 3 * mebibyte), bufferOn(1, 3 * mebibyte), bufferOn(2, 3 * mebibyte)};
  EXPECT_EQ(errorOf(clCreateBuffer, context, 0, 4 * mebibyte, nullptr),
            CL_MEM_OBJECT_ALLOCATION_FAILURE);
  testing::internal::CaptureStderr();
  EXPECT_EQ(tryOn(0, "look", big[1]), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("board 0 would hold 6291456"));

  EXPECT_EQ(tryOn(0, "look", part(big[1], 0, mebibyte)), CL_SUCCESS);
  EXPECT_EQ(tryOn(0, "look", part(big[2], 0, 1)), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  EXPECT_EQ(tryOn(1, "add", big[1]), CL_SUCCESS); // Board 0's copy is now stale.
  EXPECT_EQ(tryOn(0, "look", part(big[2], 0, 1)), CL_SUCCESS);

  check(waitFor(migrate(0, big[0], CL_MIGRATE_MEM_OBJECT_HOST)));
  EXPECT_EQ(tryOn(0, "add", big[1]), CL_SUCCESS);
  EXPECT_EQ(tryOn(1, "add", big[0]), CL_SUCCESS);
  big[0].reset(); // That launch may not have run yet.
  EXPECT_EQ(tryOn(1, "add", big[2]), CL_SUCCESS);
}

TEST_F(Boards, BytesThatTwoArgumentsShareTakeRoomOnce) {
  const char* source = "kernel void two(global const int* a, global const int* b) {}";
  program = create(clCreateProgramWithSource, context, 1, &source, nullptr);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  const Memory data = buffer(3 * mebibyte);
  const Memory tail = part(data, mebibyte, 2 * mebibyte);
  const Kernel two = TestDevice::kernel(program, "two");
  setArguments(two, data, tail);
  EXPECT_EQ(submit(clEnqueueTask, queues[0], two), CL_SUCCESS);
}

TEST_F(Boards, RandomUsesCostWhatATableOfBlocksSays) {
  constexpr std::size_t blockSize = 1024;
  constexpr std::size_t blockCount = 24;
  constexpr unsigned onHost = boardCount;
  const Memory data = bufferOn(0, blockCount * blockSize);
  std::vector<std::set<unsigned>> holders(blockCount, {0});
  std::mt19937 random(1);
  for (unsigned round = 0; round < 500; ++round) {
    const unsigned board = random() % boardCount;
    const std::size_t first = random() % blockCount;
    const std::size_t count = 1 + (random() % (blockCount - first));
    const bool writes = random() % 3 == 0;

    std::array<std::size_t, boardCount> down{};
    std::size_t up = 0;
    for (std::set<unsigned>& block : std::span(holders).subspan(first, count)) {
      if (!block.contains(board)) {
        down[*block.begin()] += block.contains(onHost) ? 0 : blockSize;
        up += blockSize;
        block.insert({board, onHost});
      }
      if (writes)
        block = {board};
    }
    const auto time = [](std::size_t bytes) { return bytes == 0 ? 0 : hop(bytes); };
    ASSERT_EQ(
        delayOn(board, writes ? "add" : "look", part(data, first * blockSize, count * blockSize)),
        time(std::ranges::max(down)) + time(up))
        << "round " << round;
  }
}

} // namespace
} // namespace mppasim::test
