#include "tests/runtime/api/api_test.h"

#include <CL/cl_icd.h>

#include <cstring>

namespace mppasim::test {
namespace {

using PlatformApi = ApiTest;
using SubDevices = ApiTest;

std::vector<Owned<cl_device_id>> partition(cl_device_id device,
                                           const std::vector<cl_device_partition_property>& how) {
  cl_uint count = 0;
  check(clCreateSubDevices(device, how.data(), 0, nullptr, &count));
  std::vector<cl_device_id> parts(count);
  check(clCreateSubDevices(device, how.data(), count, parts.data(), nullptr));
  return std::vector<Owned<cl_device_id>>(parts.begin(), parts.end());
}

cl_uint unitsOf(cl_device_id device) {
  return info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
}

TEST_F(PlatformApi, DescribesTheChip) {
  EXPECT_EQ(infoText(clGetPlatformInfo, cl.platform(), CL_PLATFORM_NAME), "mppasim");
  EXPECT_EQ(infoText(clGetDeviceInfo, cl.device(), CL_DEVICE_NAME), "mppa256");
  EXPECT_EQ(info<cl_device_type>(clGetDeviceInfo, cl.device(), CL_DEVICE_TYPE),
            CL_DEVICE_TYPE_ACCELERATOR);
  EXPECT_EQ(unitsOf(cl.device()), 16);
  EXPECT_EQ(info<size_t>(clGetDeviceInfo, cl.device(), CL_DEVICE_MAX_WORK_GROUP_SIZE), 16);
  EXPECT_EQ(info<cl_ulong>(clGetDeviceInfo, cl.device(), CL_DEVICE_LOCAL_MEM_SIZE), 128 << 10);
  EXPECT_EQ(info<cl_ulong>(clGetDeviceInfo, cl.device(), CL_DEVICE_GLOBAL_MEM_SIZE), 1 << 30);
}

TEST_F(PlatformApi, FindsDevicesByType) {
  const auto find = [&](cl_device_type type) {
    cl_device_id device = nullptr;
    return clGetDeviceIDs(cl.platform(), type, 1, &device, nullptr);
  };
  EXPECT_EQ(find(CL_DEVICE_TYPE_DEFAULT), CL_SUCCESS);
  EXPECT_EQ(find(CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR), CL_SUCCESS);
  EXPECT_EQ(find(CL_DEVICE_TYPE_GPU), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(find(0), CL_INVALID_DEVICE_TYPE);
  EXPECT_EQ(find(~cl_device_type{0}), CL_SUCCESS);
}

TEST_F(PlatformApi, FillsEverySlotOfTheDispatchTable) {
  const void* table = *reinterpret_cast<void**>(cl.platform());
  std::array<void*, sizeof(cl_icd_dispatch) / sizeof(void*)> slots{};
  std::memcpy(slots.data(), table, sizeof(slots));
  EXPECT_THAT(slots, Each(testing::NotNull()));
}

TEST_F(PlatformApi, RefusesAQueryWithoutRoomOrMeaning) {
  char byte = 0;
  EXPECT_EQ(clGetContextInfo(cl.context(), CL_CONTEXT_NUM_DEVICES, 1, &byte, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clGetContextInfo(cl.context(), CL_DEVICE_NAME, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_THAT(cl.messages(),
              HasSubstr("clGetContextInfo: CL_INVALID_VALUE: the answer has 4 bytes, "
                        "but there is room for 1"));
}

TEST_F(PlatformApi, RefusesStaleHandlesAndThoseOfAnotherType) {
  cl_mem stale = cl.buffer<int>(1).get();
  const Memory newer = cl.buffer<int>(1);
  EXPECT_EQ(clRetainMemObject(stale), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clReleaseMemObject(stale), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(newer.get())), CL_INVALID_COMMAND_QUEUE);

  int notAnEvent = 0;
  auto* const event = reinterpret_cast<cl_event>(&notAnEvent);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(cl.queue(), 1, &event, nullptr),
            CL_INVALID_EVENT_WAIT_LIST);
}

TEST_F(PlatformApi, KeepsAContextUntilItsLastObjectIsGone) {
  cl_device_id device = cl.device();
  auto context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  static std::string calls;
  calls.clear();
  check(clSetContextDestructorCallback(
      context, [](cl_context, void*) { calls += "first"; }, nullptr));
  check(clSetContextDestructorCallback(
      context, [](cl_context, void*) { calls += "second,"; }, nullptr));
  Memory buffer = create(clCreateBuffer, context, 0, 4, nullptr);

  cl_context handle = context;
  context.reset();
  EXPECT_EQ(clReleaseContext(handle), CL_INVALID_CONTEXT)
      << "the buffer's reference is not the host's";
  EXPECT_EQ(calls, "");
  buffer.reset();
  EXPECT_EQ(calls, "second,first");
}

TEST_F(PlatformApi, RefusesTheFeaturesThatItDoesNotAdvertise) {
  cl_ulong time = 0;
  EXPECT_EQ(clGetHostTimer(cl.device(), &time), CL_INVALID_OPERATION);
  EXPECT_EQ(clSetProgramReleaseCallback(cl.program(" "), nullptr, nullptr), CL_INVALID_OPERATION);
  EXPECT_THAT(cl.messages(),
              HasSubstr("CL_INVALID_OPERATION: the device doesn't support program-scope destr"));
}

TEST_F(SubDevices, SplitEquallyOrByCounts) {
  const auto thirds = partition(cl.device(), {CL_DEVICE_PARTITION_EQUALLY, 5, 0});
  ASSERT_EQ(thirds.size(), 3);
  EXPECT_EQ(unitsOf(thirds[2]), 5);

  const auto parts = partition(thirds[1], {CL_DEVICE_PARTITION_BY_COUNTS, 1, 4, 0, 0});
  ASSERT_EQ(parts.size(), 2);
  EXPECT_EQ(unitsOf(parts[1]), 4);
  EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, parts[0], CL_DEVICE_PARENT_DEVICE),
            thirds[1].get());

  const std::array<cl_device_partition_property, 5> tooMany{CL_DEVICE_PARTITION_BY_COUNTS, 9, 8, 0,
                                                            0};
  EXPECT_EQ(clCreateSubDevices(cl.device(), tooMany.data(), 0, nullptr, nullptr),
            CL_INVALID_DEVICE_PARTITION_COUNT);
}

TEST_F(SubDevices, GetWhatIsBuiltForTheirParent) {
  const auto halves = partition(cl.device(), {CL_DEVICE_PARTITION_EQUALLY, 8, 0});
  const std::array<cl_device_id, 2> devices{cl.device(), halves[0]};
  const auto context = create(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr);
  const char* source = "kernel void k() {}";
  const Program program = create(clCreateProgramWithSource, context, 1, &source, nullptr);
  check(clBuildProgram(program, 1, devices.data(), nullptr, nullptr, nullptr));
  EXPECT_EQ(
      info<cl_build_status>(clGetProgramBuildInfo, program, halves[0], CL_PROGRAM_BUILD_STATUS),
      CL_BUILD_SUCCESS);
}

TEST_F(SubDevices, RunAtOnceOnTheirOwnUnits) {
  const auto halves = partition(cl.device(), {CL_DEVICE_PARTITION_EQUALLY, 8, 0});
  const std::array<cl_device_id, 2> devices{halves[0], halves[1]};
  const auto context = create(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr);
  const char* source = "kernel void k() {}";
  const Program program = create(clCreateProgramWithSource, context, 1, &source, nullptr);
  check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  const Kernel kernel = TestDevice::kernel(program, "k");

  const size_t items = 1024;
  std::vector<Event> events;
  for (cl_device_id device : {devices[0], devices[1], devices[0]}) {
    const Queue queue = create(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
    events.push_back(after({}, clEnqueueNDRangeKernel, queue, kernel, 1, nullptr, &items, nullptr));
  }
  for (const Event& event : events)
    check(waitFor(event));
  EXPECT_EQ(startOf(events[1]), startOf(events[0]));
  EXPECT_EQ(startOf(events[2]), endOf(events[0]));
}

} // namespace
} // namespace mppasim::test
