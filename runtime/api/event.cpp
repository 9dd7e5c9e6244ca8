#include "runtime/api/command.h"
#include "runtime/api/entry.h"
#include "runtime/api/results.h"
#include "runtime/core/simulator.h"

namespace mppasim::api {
namespace {

core::Scheduler& schedulerOf(const core::Event& event) {
  return event.context().simulator().scheduler;
}

cl_event createUserEvent(cl_context context) {
  return handOut<cl_event>(core::Object::make<core::Event>(*resolve(context)));
}

void setUserEventStatus(cl_event handle, cl_int status) {
  const Ref<core::Event> event = resolve(handle);
  require(event->type() == CL_COMMAND_USER, CL_INVALID_EVENT, "the event is not a user event");
  require(status <= CL_COMPLETE, CL_INVALID_VALUE, "status {} is neither CL_COMPLETE nor negative",
          status);
  require(schedulerOf(*event).setUserEvent(*event, status), CL_INVALID_OPERATION,
          "the user event has been set before");
}

void releaseEvent(cl_event handle) {
  const Ref<core::Event> event = resolve(handle);
  release(handle);
  // Nobody can set it any more, so what waits for it fails rather than hangs.
  if (event->type() == CL_COMMAND_USER && event->hostReferences() == 0)
    schedulerOf(*event).setUserEvent(*event, CL_INVALID_EVENT);
}

void waitForEvents(cl_uint count, const cl_event* handles) {
  const core::Events events = resolveList(count, handles);
  require(!events.empty(), CL_INVALID_VALUE, "there are no events to wait for");
  for (const Ref<core::Event>& event : events)
    require(&event->context() == &events.front()->context(), CL_INVALID_CONTEXT,
            "the events are of different contexts");
  const core::SimulatedWait wait(events.front()->context().simulator());
  schedulerOf(*events.front()).wait(events);
  for (const Ref<core::Event>& event : events)
    requireSuccess(*event);
}

/// Errors go to the context of the first event, since no argument is a handle.
cl_int CL_API_CALL waitForEventsEntry(cl_uint count, const cl_event* handles) {
  return guard(
      "clWaitForEvents", [&] { waitForEvents(count, handles); },
      count != 0 && handles != nullptr ? handles[0] : nullptr);
}

void setEventCallback(cl_event handle, cl_int trigger,
                      void(CL_CALLBACK* callback)(cl_event, cl_int, void*), void* userData) {
  const Ref<core::Event> event = resolve(handle);
  require(callback != nullptr, CL_INVALID_VALUE, "the callback is NULL");
  require(trigger == CL_SUBMITTED || trigger == CL_RUNNING || trigger == CL_COMPLETE,
          CL_INVALID_VALUE, "{} is not CL_SUBMITTED, CL_RUNNING or CL_COMPLETE", trigger);
  schedulerOf(*event).addCallback(*event, trigger,
                                  [=](cl_int status) { callback(handle, status, userData); });
}

cl_int poll(const core::Event& event) {
  const core::SimulatedWait wait(event.context().simulator());
  return schedulerOf(event).poll(event);
}

Info eventInfo(const core::Event& event, cl_event_info name) {
  switch (name) {
  case CL_EVENT_COMMAND_QUEUE: return Info::handle<cl_command_queue>(event.queue());
  case CL_EVENT_CONTEXT: return Info::handle<cl_context>(&event.context());
  case CL_EVENT_COMMAND_TYPE: return Info::of<cl_command_type>(event.type());
  case CL_EVENT_COMMAND_EXECUTION_STATUS: return Info::of<cl_int>(poll(event));
  case CL_EVENT_REFERENCE_COUNT: return Info::of<cl_uint>(event.hostReferences());
  default: return eventResults(event, name);
  }
}

Info profilingInfo(const core::Event& event, cl_profiling_info name) {
  require(event.queue() != nullptr, CL_PROFILING_INFO_NOT_AVAILABLE, "a user event has no times");
  require((event.queue()->properties() & CL_QUEUE_PROFILING_ENABLE) != 0,
          CL_PROFILING_INFO_NOT_AVAILABLE, "the queue was made without CL_QUEUE_PROFILING_ENABLE");
  require(event.status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE,
          "the command is not complete");
  switch (name) {
  case CL_PROFILING_COMMAND_QUEUED:
  case CL_PROFILING_COMMAND_SUBMIT: return Info::of<cl_ulong>(event.queuedAt());
  case CL_PROFILING_COMMAND_START: return Info::of<cl_ulong>(event.interval().start);
  case CL_PROFILING_COMMAND_END:
    return Info::of<cl_ulong>(event.interval().end - event.interval().afterOwnEnd);
  case CL_PROFILING_COMMAND_COMPLETE: return Info::of<cl_ulong>(event.interval().end);
  default: failUnknownQuery(name);
  }
}

} // namespace

void addEventEntries(cl_icd_dispatch& table) {
  table.clCreateUserEvent = entry<"clCreateUserEvent", createUserEvent>;
  table.clSetUserEventStatus = entry<"clSetUserEventStatus", setUserEventStatus>;
  table.clRetainEvent = entry<"clRetainEvent", retain<cl_event>>;
  table.clReleaseEvent = entry<"clReleaseEvent", releaseEvent>;
  table.clWaitForEvents = waitForEventsEntry;
  table.clSetEventCallback = entry<"clSetEventCallback", setEventCallback>;
  table.clGetEventInfo = entry<"clGetEventInfo", query<cl_event, eventInfo>>;
  table.clGetEventProfilingInfo = entry<"clGetEventProfilingInfo", query<cl_event, profilingInfo>>;
}

} // namespace mppasim::api
