// What all clEnqueue* functions share.
#pragma once

#include "runtime/api/handles.h"
#include "runtime/core/event.h"
#include "runtime/core/image.h"
#include "runtime/core/simulated_wait.h"

namespace mppasim::api {

/// A command that is being put together. It is submitted once.
class Command {
public:
  Command(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* event);

  [[nodiscard]] core::Context& context() const { return queue_->context(); }
  [[nodiscard]] core::Device& device() const { return queue_->device(); }

  /// Throws unless the object is of the queue's context.
  void requireSameContext(const core::ContextObject& object, std::string_view noun) const;
  [[nodiscard]] Ref<core::Memory> memory(cl_mem handle) const;
  [[nodiscard]] Ref<core::Buffer> buffer(cl_mem handle) const;
  [[nodiscard]] Ref<core::Image> image(cl_mem handle) const;

  /// A marker or a barrier has no work.
  void submit(cl_command_type type, core::Work work = {}, cl_bool blocking = CL_FALSE);
  /// Maps a region and gives its address.
  void* submitMap(cl_command_type type, core::Memory& memory, const core::Mapping& mapping,
                  cl_bool blocking);

private:
  Ref<core::Queue> queue_;
  core::SimulatedWait wait_{context().simulator()}; ///< Enqueueing may compile, or block.
  core::Events waitList_;
  cl_event* event_;
};

/// Throws for a queue on the device.
Ref<core::Queue> resolveHostQueue(cl_command_queue handle);
void requireValidMapFlags(cl_map_flags flags);

/// Throws if the event, which has ended, failed.
void requireSuccess(const core::Event& event);

} // namespace mppasim::api
