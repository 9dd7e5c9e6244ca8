#include "runtime/api/command.h"
#include "runtime/api/entry.h"
#include "runtime/api/info.h"
#include "runtime/api/platform.h"
#include "runtime/api/properties.h"
#include "runtime/core/limits.h"
#include "runtime/core/simulated_wait.h"

namespace mppasim::api {
namespace {

struct QueuePlace {
  Ref<core::Context> context;
  Ref<core::Device> device;
};

QueuePlace resolvePlace(cl_context context, cl_device_id device) {
  QueuePlace place{resolve(context), resolve(device)};
  require(contains(place.context->devices(), *place.device), CL_INVALID_DEVICE,
          "the device is not one of the context's");
  return place;
}

cl_command_queue makeHostQueue(const QueuePlace& place, cl_command_queue_properties flags,
                               core::Queue::PropertyList list) {
  require((flags & ~core::limits::queueProperties) == 0, CL_INVALID_VALUE,
          "{:#x} are not the properties of a queue on the host", flags);
  return handOut<cl_command_queue>(
      core::Object::make<core::Queue>(*place.context, *place.device, flags, std::move(list)));
}

cl_command_queue makeDeviceQueue(const QueuePlace& place, cl_command_queue_properties flags,
                                 const Properties<cl_queue_properties>& properties) {
  requireOpenCl20();
  const cl_command_queue_properties known =
      core::limits::queueProperties | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
  require((flags & ~known) == 0, CL_INVALID_VALUE, "{:#x} are not properties of a queue", flags);
  require((flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0, CL_INVALID_VALUE,
          "a queue on the device must be out of order");
  const cl_queue_properties size =
      properties.find(CL_QUEUE_SIZE).value_or(core::limits::preferredDeviceQueueBytes);
  require(size <= core::limits::deviceQueueBytes, CL_INVALID_VALUE,
          "a queue on the device has at most {} bytes, not {}", core::limits::deviceQueueBytes,
          size);

  const bool isDefault = (flags & CL_QUEUE_ON_DEVICE_DEFAULT) != 0;
  Ref<core::Queue> queue =
      isDefault ? place.context->defaultQueue(*place.device) : Ref<core::Queue>();
  if (!queue)
    queue = core::Object::make<core::Queue>(*place.context, *place.device, flags, properties.list(),
                                            size);
  if (isDefault)
    place.context->setDefaultQueue(*queue);
  return handOut<cl_command_queue>(queue);
}

cl_command_queue createQueue(cl_context context, cl_device_id device,
                             cl_command_queue_properties flags) {
  return makeHostQueue(resolvePlace(context, device), flags, {});
}

cl_command_queue createQueueWithProperties(cl_context context, cl_device_id device,
                                           const cl_queue_properties* list) {
  const QueuePlace place = resolvePlace(context, device);
  const Properties<cl_queue_properties> properties(list, {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE},
                                                   CL_INVALID_VALUE);
  const cl_queue_properties flags = properties.find(CL_QUEUE_PROPERTIES).value_or(0);
  if ((flags & CL_QUEUE_ON_DEVICE) != 0)
    return makeDeviceQueue(place, flags, properties);
  require(!properties.find(CL_QUEUE_SIZE), CL_INVALID_VALUE, "a queue on the host has no size");
  return makeHostQueue(place, flags, properties.list());
}

void setDefaultDeviceQueue(cl_context context, cl_device_id device, cl_command_queue handle) {
  const QueuePlace place = resolvePlace(context, device);
  const Ref<core::Queue> queue = resolve(handle);
  require(queue->isOnDevice() && &queue->context() == place.context.get() &&
              &queue->device() == place.device.get(),
          CL_INVALID_COMMAND_QUEUE, "it is not one of the context's queues on this device");
  place.context->setDefaultQueue(*queue);
}

Info queueInfo(const core::Queue& queue, cl_command_queue_info name) {
  switch (name) {
  case CL_QUEUE_CONTEXT: return Info::handle<cl_context>(&queue.context());
  case CL_QUEUE_DEVICE: return Info::handle<cl_device_id>(&queue.device());
  case CL_QUEUE_REFERENCE_COUNT: return Info::of<cl_uint>(queue.hostReferences());
  case CL_QUEUE_PROPERTIES: return Info::of<cl_command_queue_properties>(queue.properties());
  case CL_QUEUE_PROPERTIES_ARRAY: return Info::list<cl_queue_properties>(queue.propertyList());
  case CL_QUEUE_DEVICE_DEFAULT:
    return Info::handle<cl_command_queue>(queue.context().defaultQueue(queue.device()).get());
  case CL_QUEUE_SIZE:
    require(queue.isOnDevice(), CL_INVALID_COMMAND_QUEUE, "a queue on the host has no size");
    return Info::of<cl_uint>(queue.sizeOnDevice());
  default: failUnknownQuery(name);
  }
}

void flush(cl_command_queue queue) {
  const Ref<core::Queue> resolved = resolveHostQueue(queue);
  resolved->context().simulator().scheduler.flush(*resolved);
}

/// "clReleaseCommandQueue performs an implicit flush".
void releaseQueue(cl_command_queue queue) {
  const Ref<core::Queue> resolved = resolve(queue);
  release(queue);
  resolved->context().simulator().scheduler.flush(*resolved);
}

void finish(cl_command_queue queue) {
  const Ref<core::Queue> resolved = resolveHostQueue(queue);
  const core::SimulatedWait wait(resolved->context().simulator());
  resolved->context().simulator().scheduler.finish(*resolved);
}

void enqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                               cl_event* event) {
  Command(queue, waitCount, waitList, event).submit(CL_COMMAND_MARKER);
}

void enqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                cl_event* event) {
  Command(queue, waitCount, waitList, event).submit(CL_COMMAND_BARRIER);
}

void enqueueMarker(cl_command_queue queue, cl_event* event) {
  Command command(queue, 0, nullptr, event);
  require(event != nullptr, CL_INVALID_VALUE, "the marker's event is NULL");
  command.submit(CL_COMMAND_MARKER);
}

void enqueueBarrier(cl_command_queue queue) {
  enqueueBarrierWithWaitList(queue, 0, nullptr, nullptr);
}

void enqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  resolve(queue);
  require(!resolveList(count, events).empty(), CL_INVALID_VALUE, "there are no events to wait for");
  enqueueBarrierWithWaitList(queue, count, events, nullptr);
}

} // namespace

void addQueueEntries(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = entry<"clCreateCommandQueue", createQueue>;
  table.clCreateCommandQueueWithProperties =
      entry<"clCreateCommandQueueWithProperties", createQueueWithProperties>;
  table.clSetDefaultDeviceCommandQueue =
      entry<"clSetDefaultDeviceCommandQueue", setDefaultDeviceQueue>;
  table.clRetainCommandQueue = entry<"clRetainCommandQueue", retain<cl_command_queue>>;
  table.clReleaseCommandQueue = entry<"clReleaseCommandQueue", releaseQueue>;
  table.clGetCommandQueueInfo = entry<"clGetCommandQueueInfo", query<cl_command_queue, queueInfo>>;
  table.clFlush = entry<"clFlush", flush>;
  table.clFinish = entry<"clFinish", finish>;
  table.clEnqueueMarkerWithWaitList =
      entry<"clEnqueueMarkerWithWaitList", enqueueMarkerWithWaitList>;
  table.clEnqueueBarrierWithWaitList =
      entry<"clEnqueueBarrierWithWaitList", enqueueBarrierWithWaitList>;
  table.clEnqueueMarker = entry<"clEnqueueMarker", enqueueMarker>;
  table.clEnqueueBarrier = entry<"clEnqueueBarrier", enqueueBarrier>;
  table.clEnqueueWaitForEvents = entry<"clEnqueueWaitForEvents", enqueueWaitForEvents>;
}

} // namespace mppasim::api
