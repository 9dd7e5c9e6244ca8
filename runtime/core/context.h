// A set of devices, with the global memory that their buffers and images share.
#pragma once

#include "device_sim/results/observers.h"
#include "runtime/core/device.h"

#include <map>
#include <memory>
#include <string>

namespace mppasim::core {

struct BoardMemories;
class Queue;
struct Simulator;
class SvmTable;

class Context final : public Object {
public:
  using Properties = std::vector<cl_context_properties>;
  using Listener = std::function<void(const std::string& message)>;

  Context(Devices devices, Properties properties, Listener listener);
  ~Context() override;

  Context* owner() override { return this; }
  [[nodiscard]] Platform& platform() const { return devices_.front()->platform(); }
  [[nodiscard]] const config::Device& chip() const { return devices_.front()->chip(); }
  [[nodiscard]] Simulator& simulator() const { return simulator_; }
  [[nodiscard]] results::Observers& observers() const;
  [[nodiscard]] const Devices& devices() const { return devices_; }
  [[nodiscard]] const Properties& properties() const { return properties_; }
  DestructorCallbacks& destructorCallbacks() { return destructorCallbacks_; }

  void notify(const std::string& message) const;
  /// Wraps a function of the program's, so that it can't hold up the command that calls it.
  [[nodiscard]] std::function<void()> asCallback(std::function<void()> function) const;

  [[nodiscard]] SvmTable& svm() const { return *svm_; }

  /// The default among the queues on the device. Empty if it has none, or that is gone.
  [[nodiscard]] Ref<Queue> defaultQueue(const Device& device) const;
  void setDefaultQueue(const Queue& queue);

  /// Null unless the devices are on several boards.
  [[nodiscard]] BoardMemories* boardMemories() const { return boardMemories_.get(); }

  /// Throws a Refusal if the global memory of all its boards together is too full.
  void reserveMemory(Bytes size);
  void returnMemory(Bytes size) { memoryInUse_ -= size; }

private:
  bool tryReserveMemory(Bytes size);

  Devices devices_;
  Simulator& simulator_;
  Properties properties_;
  Listener listener_;
  Bytes capacity_ = 0;
  std::unique_ptr<BoardMemories> boardMemories_;
  std::atomic<Bytes> memoryInUse_ = 0;
  std::unique_ptr<SvmTable> svm_;
  mutable std::mutex queueMutex_;
  std::map<const Device*, WeakRef<Queue>> defaultQueues_;
  DestructorCallbacks destructorCallbacks_;
};

/// An object that belongs to a context and keeps it alive.
class ContextObject : public Object {
public:
  Context* owner() final { return context_.get(); }
  [[nodiscard]] Context& context() const { return *context_; }

protected:
  explicit ContextObject(Context& context) : context_(context) {}

private:
  Ref<Context> context_;
};

} // namespace mppasim::core
