#include "runtime/core/event.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace mppasim::core {
namespace {

results::CommandType describeType(cl_command_type type) {
  using enum results::CommandType::Effect;
  switch (type) {
  case CL_COMMAND_NDRANGE_KERNEL: return {"ndrange_kernel", "clEnqueueNDRangeKernel", Launch};
  case CL_COMMAND_TASK: return {"task", "clEnqueueTask", Launch};
  case CL_COMMAND_NATIVE_KERNEL: return {"native_kernel", "clEnqueueNativeKernel", NativeKernel};
  case CL_COMMAND_READ_BUFFER: return {"read_buffer", "clEnqueueReadBuffer"};
  case CL_COMMAND_WRITE_BUFFER: return {"write_buffer", "clEnqueueWriteBuffer"};
  case CL_COMMAND_COPY_BUFFER: return {"copy_buffer", "clEnqueueCopyBuffer"};
  case CL_COMMAND_READ_IMAGE: return {"read_image", "clEnqueueReadImage"};
  case CL_COMMAND_WRITE_IMAGE: return {"write_image", "clEnqueueWriteImage"};
  case CL_COMMAND_COPY_IMAGE: return {"copy_image", "clEnqueueCopyImage"};
  case CL_COMMAND_COPY_IMAGE_TO_BUFFER:
    return {"copy_image_to_buffer", "clEnqueueCopyImageToBuffer"};
  case CL_COMMAND_COPY_BUFFER_TO_IMAGE:
    return {"copy_buffer_to_image", "clEnqueueCopyBufferToImage"};
  case CL_COMMAND_MAP_BUFFER: return {"map_buffer", "clEnqueueMapBuffer", Map};
  case CL_COMMAND_MAP_IMAGE: return {"map_image", "clEnqueueMapImage", Map};
  case CL_COMMAND_UNMAP_MEM_OBJECT: return {"unmap_mem_object", "clEnqueueUnmapMemObject", Unmap};
  case CL_COMMAND_MARKER: return {"marker", "clEnqueueMarkerWithWaitList"};
  case CL_COMMAND_READ_BUFFER_RECT: return {"read_buffer_rect", "clEnqueueReadBufferRect"};
  case CL_COMMAND_WRITE_BUFFER_RECT: return {"write_buffer_rect", "clEnqueueWriteBufferRect"};
  case CL_COMMAND_COPY_BUFFER_RECT: return {"copy_buffer_rect", "clEnqueueCopyBufferRect"};
  case CL_COMMAND_BARRIER: return {"barrier", "clEnqueueBarrierWithWaitList", Barrier};
  case CL_COMMAND_MIGRATE_MEM_OBJECTS:
    return {"migrate_mem_objects", "clEnqueueMigrateMemObjects", Migration};
  case CL_COMMAND_FILL_BUFFER: return {"fill_buffer", "clEnqueueFillBuffer"};
  case CL_COMMAND_FILL_IMAGE: return {"fill_image", "clEnqueueFillImage"};
  case CL_COMMAND_SVM_FREE: return {"svm_free", "clEnqueueSVMFree"};
  case CL_COMMAND_SVM_MEMCPY: return {"svm_memcpy", "clEnqueueSVMMemcpy"};
  case CL_COMMAND_SVM_MEMFILL: return {"svm_memfill", "clEnqueueSVMMemFill"};
  case CL_COMMAND_SVM_MAP: return {"svm_map", "clEnqueueSVMMap", Map};
  case CL_COMMAND_SVM_UNMAP: return {"svm_unmap", "clEnqueueSVMUnmap", Unmap};
  case CL_COMMAND_SVM_MIGRATE_MEM: return {"svm_migrate_mem", "clEnqueueSVMMigrateMem", Migration};
  default: return {"other", "a command"};
  }
}

} // namespace

Event::Event(Context& context)
    : ContextObject(context), type_(CL_COMMAND_USER), status_(CL_SUBMITTED) {}

Event::Event(Queue& queue, cl_command_type type, Work work)
    : ContextObject(queue.context()), queue_(queue), type_(type), status_(CL_QUEUED),
      work_(std::move(work)) {}

void Event::addCallback(cl_int trigger, Callback callback) {
  hasCallbacks_ = true;
  {
    const std::scoped_lock lock(callbackMutex_);
    if (status_ > trigger) {
      callbacks_.push_back({trigger, std::move(callback)});
      return;
    }
  }
  callback(hasFailed() ? status() : trigger);
}

std::function<void()> Event::takeDueCallbacks() {
  const std::scoped_lock lock(callbackMutex_);
  const cl_int now = status();
  std::vector<PendingCallback> due;
  for (const cl_int stage : {CL_SUBMITTED, CL_RUNNING, CL_COMPLETE}) {
    const auto isDue = [&](const PendingCallback& it) {
      return now <= stage && it.trigger == stage;
    };
    std::ranges::copy_if(callbacks_, std::back_inserter(due), isDue);
    std::erase_if(callbacks_, isDue);
  }
  if (due.empty())
    return {};
  return [self = Ref(*this), due = std::move(due), now] {
    for (const PendingCallback& pending : due)
      pending.callback(now < CL_COMPLETE ? now : pending.trigger);
  };
}

void Event::takeTimeOfDependencies() {
  forEachDependency([&](const Event& dependency) { clock_.follow(dependency.clock_); });
  startsAt_ = readyAt_ = clock_.time();
  interval_ = model::Interval{readyAt_, readyAt_};
  if (stage_ != Stage::Pending)
    return; // It was only started early because nothing had failed.
  mustFail_ |= std::ranges::any_of(waitList_, [](const auto& event) { return event->hasFailed(); });
}

std::string Event::name() const {
  if (!queue_)
    return "a user event";
  return fmt::format("{} (command {} of queue {})",
                     isLaunch() ? fmt::format("kernel '{}'", kernelName_)
                                : std::string(describeType(type_).function),
                     position_.number, position_.queue);
}

results::EndedCommand Event::describe(cl_int status) const {
  results::EndedCommand command{.type = describeType(type_),
                                .sequence = sequence_,
                                .position = position_,
                                .board = queue_->device().board(),
                                .isInOrder = queue_->isInOrder(),
                                .status = status,
                                .queued = queuedAt_,
                                .interval = interval_,
                                .clock = clock_.id()};
  for (const Ref<Event>& awaited : waitList_)
    if (awaited->queue_)
      command.waitsFor.push_back({awaited->sequence_, awaited->position_});
  if (command.type.effect != results::CommandType::Launch)
    for (const MemoryUse& use : work_.uses)
      command.uses.emplace_back(use.memory->view(), use);
  return command;
}

} // namespace mppasim::core
