#include "runtime/core/context.h"

#include "runtime/core/boards.h"
#include "runtime/core/error.h"
#include "runtime/core/platform.h"
#include "runtime/core/simulator.h"
#include "runtime/core/svm.h"

#include <set>

namespace mppasim::core {

Context::Context(Devices devices, Properties properties, Listener listener)
    : devices_(std::move(devices)), simulator_(platform().simulator()),
      properties_(std::move(properties)), listener_(std::move(listener)),
      svm_(std::make_unique<SvmTable>(*this)) {
  std::set<unsigned> boards;
  for (const Ref<Device>& device : devices_)
    boards.insert(device->board());
  capacity_ = boards.size() * chip().globalMemory;
  if (boards.size() > 1)
    boardMemories_ = std::make_unique<BoardMemories>(*this);
}

Context::~Context() = default;

results::Observers& Context::observers() const { return simulator_.observers; }

void Context::notify(const std::string& message) const {
  if (listener_)
    simulator_.scheduler.callBack([listener = listener_, message] { listener(message); });
}

std::function<void()> Context::asCallback(std::function<void()> function) const {
  return [&scheduler = simulator_.scheduler, function = std::move(function)] {
    scheduler.callBack(function);
  };
}

Ref<Queue> Context::defaultQueue(const Device& device) const {
  const std::scoped_lock lock(queueMutex_);
  const auto known = defaultQueues_.find(&device);
  return known == defaultQueues_.end() ? Ref<Queue>() : known->second.lock();
}

void Context::setDefaultQueue(const Queue& queue) {
  const std::scoped_lock lock(queueMutex_);
  defaultQueues_.insert_or_assign(&queue.device(), WeakRef(queue));
}

void Context::reserveMemory(Bytes size) {
  if (tryReserveMemory(size))
    return;
  // Commands keep released buffers alive. Whether they have run yet must not decide the outcome.
  simulator_.scheduler.drain();
  if (!tryReserveMemory(size))
    throw Refusal(CL_MEM_OBJECT_ALLOCATION_FAILURE,
                  "{} bytes don't fit in global memory: {} has {} bytes{}, of which {} are in use",
                  size, chip().name, capacity_, boardMemories_ ? " on the context's boards" : "",
                  memoryInUse_.load());
}

bool Context::tryReserveMemory(Bytes size) {
  Bytes inUse = memoryInUse_;
  while (size <= capacity_ - inUse)
    if (memoryInUse_.compare_exchange_weak(inUse, inUse + size))
      return true;
  return false;
}

} // namespace mppasim::core
