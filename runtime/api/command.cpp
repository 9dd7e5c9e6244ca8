#include "runtime/api/command.h"

#include "runtime/api/memory.h"
#include "runtime/core/simulator.h"
#include "runtime/core/transfers.h"

namespace mppasim::api {

Command::Command(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                 cl_event* event)
    : queue_(resolveHostQueue(queue)),
      waitList_(
          resolveList(waitCount, waitList, CL_INVALID_EVENT_WAIT_LIST, CL_INVALID_EVENT_WAIT_LIST)),
      event_(event) {
  for (const Ref<core::Event>& awaited : waitList_)
    requireSameContext(*awaited, "event");
}

void Command::requireSameContext(const core::ContextObject& object, std::string_view noun) const {
  require(&object.context() == &queue_->context(), CL_INVALID_CONTEXT,
          "the {} and the queue are of different contexts", noun);
}

Ref<core::Memory> Command::memory(cl_mem handle) const {
  Ref<core::Memory> memory = resolve(handle);
  requireSameContext(*memory, "memory object");
  return memory;
}

Ref<core::Buffer> Command::buffer(cl_mem handle) const { return asBuffer(memory(handle)); }

Ref<core::Image> Command::image(cl_mem handle) const { return asImage(memory(handle)); }

void Command::submit(cl_command_type type, core::Work work, cl_bool blocking) {
  core::Scheduler& scheduler = context().simulator().scheduler;
  if (blocking != CL_FALSE)
    scheduler.requireMayWait(queue_.get());
  const bool onlyWaits = type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER;
  const core::Scheduler::Ordering ordering{.followsEarlier = onlyWaits && waitList_.empty(),
                                           .precedesLater = type == CL_COMMAND_BARRIER};
  work.keepsCost = event_ != nullptr;
  const Ref<core::Event> command =
      scheduler.enqueue(*queue_, type, std::move(waitList_), std::move(work), ordering);
  if (blocking != CL_FALSE) {
    scheduler.wait({&command, 1});
    requireSuccess(*command);
  }
  if (event_ != nullptr)
    *event_ = handOut<cl_event>(command);
}

void* Command::submitMap(cl_command_type type, core::Memory& memory, const core::Mapping& mapping,
                         cl_bool blocking) {
  requireValidMapFlags(mapping.flags);
  if ((mapping.flags & CL_MAP_READ) != 0)
    requireHostMayRead(memory);
  if ((mapping.flags & ~CL_MAP_READ) != 0)
    requireHostMayWrite(memory);
  submit(type, core::mapWork(device(), Ref(memory), mapping), blocking);
  memory.addMapping(mapping);
  return mapping.place.start;
}

Ref<core::Queue> resolveHostQueue(cl_command_queue handle) {
  Ref<core::Queue> queue = resolve(handle);
  require(!queue->isOnDevice(), CL_INVALID_COMMAND_QUEUE,
          "only kernels can use a queue on the device");
  return queue;
}

void requireValidMapFlags(cl_map_flags flags) {
  require(flags == CL_MAP_WRITE_INVALIDATE_REGION || (flags & ~(CL_MAP_READ | CL_MAP_WRITE)) == 0,
          CL_INVALID_VALUE, "{:#x} are not valid map flags", flags);
}

void requireSuccess(const core::Event& event) {
  require(!event.hasFailed(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
          "an event that was waited for failed with status {}", event.status());
}

} // namespace mppasim::api
