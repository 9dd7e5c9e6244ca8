// Shorthands for calls of the OpenCL API.
#pragma once

#include "tests/support/test_device.h"

namespace mppasim::test {

/// Calls a function that ends in `errcode_ret`, and owns its result.
template <typename Function, typename... Arguments>
auto create(Function function, const Arguments&... arguments) {
  cl_int status = CL_SUCCESS;
  Owned created(function(arguments..., &status));
  check(status);
  return created;
}

/// Calls a clEnqueue* function without a wait list or an event.
template <typename Function, typename... Arguments>
cl_int submit(Function function, const Arguments&... arguments) {
  return function(arguments..., 0, nullptr, nullptr);
}

/// Calls a clEnqueue* function with a wait list, and gives its event.
template <typename Function, typename... Arguments>
Event after(const std::vector<cl_event>& waitList, Function function,
            const Arguments&... arguments) {
  cl_event event = nullptr;
  check(function(arguments..., static_cast<cl_uint>(waitList.size()),
                 waitList.empty() ? nullptr : waitList.data(), &event));
  return Event(event);
}

inline cl_int waitFor(cl_event event) { return clWaitForEvents(1, &event); }

inline cl_int statusOf(cl_event event) {
  return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

inline cl_ulong startOf(cl_event event) {
  return info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
}

inline cl_ulong endOf(cl_event event) {
  return info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
}

/// Where `get_default_queue` sends child kernels.
inline Queue defaultQueueOn(const TestDevice& cl) {
  const cl_queue_properties properties[] = {
      CL_QUEUE_PROPERTIES,
      CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  return Queue(clCreateCommandQueueWithProperties(cl.context(), cl.device(), properties, nullptr));
}

} // namespace mppasim::test
