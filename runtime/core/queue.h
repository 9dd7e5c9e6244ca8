// A command queue. The scheduler keeps its order.
#pragma once

#include "runtime/core/clock.h"
#include "runtime/core/context.h"

#include <map>

namespace mppasim::core {

class Event;

class Queue final : public ContextObject {
public:
  using PropertyList = std::vector<cl_queue_properties>;

  Queue(Context& context, Device& device, cl_command_queue_properties properties,
        PropertyList propertyList, Bytes sizeOnDevice = 0)
      : ContextObject(context), device_(device), properties_(properties),
        propertyList_(std::move(propertyList)), sizeOnDevice_(sizeOnDevice) {}

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] cl_command_queue_properties properties() const { return properties_; }
  /// As the host gave it.
  [[nodiscard]] const PropertyList& propertyList() const { return propertyList_; }
  [[nodiscard]] bool isInOrder() const {
    return (properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  }
  /// Only kernels can put commands in such a queue.
  [[nodiscard]] bool isOnDevice() const { return (properties_ & CL_QUEUE_ON_DEVICE) != 0; }
  [[nodiscard]] Bytes sizeOnDevice() const { return sizeOnDevice_; }

private:
  friend class Scheduler;

  Ref<Device> device_;
  cl_command_queue_properties properties_;
  PropertyList propertyList_;
  Bytes sizeOnDevice_;

  // The scheduler's lock guards the rest. It also owns the events, and clears these as they end.

  /// By sequence number. When these have ended, every command so far has.
  std::map<std::uint64_t, Event*> frontier_;
  Event* barrier_ = nullptr;                  ///< The command that all later ones wait for.
  Clock ended_{context().observers()};        ///< Follows every command that has ended.
  Clock afterBarrier_{context().observers()}; ///< Follows every barrier that has.
  results::QueuePosition latest_;             ///< Of the last command to be enqueued.
};

} // namespace mppasim::core
