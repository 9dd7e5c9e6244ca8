#include "apps/common/device.h"

#include "apps/common/error.h"

#include <algorithm>
#include <array>
#include <bit>

namespace mppasim::apps {
namespace {

/// Words for the errors that a correct program can meet.
std::string_view explain(cl_int status) {
  switch (status) {
  case CL_DEVICE_NOT_FOUND: return "the platform has no device";
  case CL_COMPILER_NOT_AVAILABLE: return "the platform has no compiler";
  case CL_OUT_OF_HOST_MEMORY: return "the host is out of memory";
  case CL_OUT_OF_RESOURCES: return "the device has too little local memory, stack or the like";
  case CL_INVALID_BUFFER_SIZE:
  case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device has too little memory";
  default: return "the call failed";
  }
}

/// 0 on a device that is too old to know the question.
cl_bitfield optionalCapabilities(cl_device_id device, cl_device_info name) {
  cl_bitfield value = 0;
  return clGetDeviceInfo(device, name, sizeof value, &value, nullptr) == CL_SUCCESS ? value : 0;
}

} // namespace

void checkCl(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS)
    throw Error("cannot {}: {} (OpenCL error {})", action, explain(status), status);
}

std::chrono::nanoseconds profiledTime(cl_event event, cl_profiling_info moment) {
  cl_ulong time = 0;
  checkCl(clGetEventProfilingInfo(event, moment, sizeof time, &time, nullptr), "time a command");
  return std::chrono::nanoseconds(time);
}

Device::Device(std::size_t boards, Sharing sharing) : ids_(boards), sharing_(sharing) {
  cl_platform_id platform = nullptr;
  if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS || platform == nullptr)
    throw Error("no OpenCL platform found; install one, or run under `mppasim run --`");
  cl_uint found = 0;
  checkCl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, boards, ids_.data(), &found),
          "find a device");
  if (found < boards)
    throw Error("--boards {0} needs as many devices, but the platform has {1}; under mppasim, add "
                "--set boards={0}",
                boards, found);

  context_.reset(
      create("create a context", clCreateContext, nullptr, boards, ids_.data(), nullptr, nullptr));
  for (cl_device_id board : ids_)
    queues_.emplace_back(create("create a queue", clCreateCommandQueue, context(), board,
                                CL_QUEUE_PROFILING_ENABLE));
  if (usesOpenCl2())
    requireSharedMemory(0);
}

void Device::requireSharedMemory(cl_svm_mem_flags flags) const {
  const cl_bitfield has = optionalCapabilities(id(), CL_DEVICE_SVM_CAPABILITIES);
  if (has == 0)
    throw Error("--api 2.0 needs shared virtual memory, which {} lacks", name());
  if ((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0 && (has & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) == 0)
    throw Error("{} has no fine-grained shared virtual memory", name());
  if ((flags & CL_MEM_SVM_ATOMICS) != 0 && (has & CL_DEVICE_SVM_ATOMICS) == 0)
    throw Error("{} has no atomics in shared virtual memory", name());
}

OwnedQueue Device::makeQueueOnDevice() const {
  if (optionalCapabilities(id(), CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES) == 0)
    throw Error("kernels on {} can't enqueue others; use --api 1.2", name());
  const std::array<cl_queue_properties, 5> properties = {
      CL_QUEUE_PROPERTIES,
      CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
      CL_QUEUE_SIZE, query<cl_uint>(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE), 0};
  return OwnedQueue(create("create a queue on the device", clCreateCommandQueueWithProperties,
                           context(), id(), properties.data()));
}

std::chrono::nanoseconds timeCommand(std::string_view action,
                                     const std::function<cl_int(cl_event*)>& enqueue) {
  cl_event event = nullptr;
  checkCl(enqueue(&event), action);
  const Owned<cl_event, clReleaseEvent> owner(event);
  checkCl(clWaitForEvents(1, &event), action);
  return profiledTime(event, CL_PROFILING_COMMAND_END) -
         profiledTime(event, CL_PROFILING_COMMAND_START);
}

void Device::transfer(std::string_view action,
                      const std::function<cl_int(cl_event*)>& enqueue) const {
  transferTime_ += timeCommand(action, enqueue);
}

void Device::finish() const {
  // Otherwise a board might start only once the one before it is done.
  for (const auto& queue : queues_)
    checkCl(clFlush(queue.get()), "start the commands");
  for (const auto& queue : queues_)
    checkCl(clFinish(queue.get()), "finish the commands");
}

std::chrono::nanoseconds Device::now() const {
  finish();
  cl_event marker = nullptr;
  checkCl(clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &marker), "read the clock");
  const Owned<cl_event, clReleaseEvent> owner(marker);
  checkCl(clWaitForEvents(1, &marker), "read the clock");
  return profiledTime(marker, CL_PROFILING_COMMAND_END);
}

std::string Device::name() const {
  return queryText("query the device", clGetDeviceInfo, id(), CL_DEVICE_NAME);
}

std::size_t Device::groupSize() const {
  constexpr std::size_t preferred = 16;
  return std::bit_floor(std::min(preferred, query<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE)));
}

} // namespace mppasim::apps
