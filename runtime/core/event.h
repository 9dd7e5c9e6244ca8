// A command and its status, or a user event.
#pragma once

#include "runtime/core/queue.h"
#include "runtime/core/work.h"

#include <chrono>

namespace mppasim::core {

class Event final : public ContextObject {
public:
  using Callback = std::function<void(cl_int status)>;

  /// A user event.
  explicit Event(Context& context);
  Event(Queue& queue, cl_command_type type, Work work);

  /// Null for a user event.
  [[nodiscard]] Queue* queue() const { return queue_.get(); }
  [[nodiscard]] cl_command_type type() const { return type_; }
  [[nodiscard]] cl_int status() const { return status_; }
  [[nodiscard]] bool hasEnded() const { return status_ <= CL_COMPLETE; }
  [[nodiscard]] bool hasFailed() const { return status_ < CL_COMPLETE; }

  [[nodiscard]] Nanoseconds queuedAt() const { return queuedAt_; }
  /// Only once the event has ended.
  [[nodiscard]] CommandTimes interval() const { return interval_; }
  /// Likewise. Null unless it has launched a kernel.
  [[nodiscard]] const results::CommandCost* cost() const { return cost_.get(); }

  // The scheduler's lock must be held for the rest, and the event must not have ended.

  [[nodiscard]] bool isLaunch() const { return !kernelName_.empty(); }
  [[nodiscard]] std::string_view kernelName() const { return kernelName_; }
  /// As in "kernel 'sum' (command 2 of queue 1)".
  [[nodiscard]] std::string name() const;
  /// Null unless it is a launch that is running and has long been polling memory.
  [[nodiscard]] const exec::LongWait* longWait() const {
    return wait_ && stage_ == Stage::Performing ? &wait_->what : nullptr;
  }
  [[nodiscard]] bool isInHostFunction() const {
    return work_.kind == Work::Kind::CallsHost && stage_ == Stage::Performing;
  }

  /// Of the events that it waits for, the first that satisfies the predicate, or null.
  const Event* findDependency(const auto& predicate) const {
    for (const auto* events : {&waitList_, &predecessors_})
      for (const Ref<Event>& dependency : *events)
        if (predicate(*dependency))
          return dependency.get();
    return nullptr;
  }
  void forEachDependency(const auto& visit) const {
    findDependency([&](Event& dependency) {
      visit(dependency);
      return false;
    });
  }

private:
  friend class Admission;
  friend class Runner;
  friend class Scheduler;

  enum class Stage : std::uint8_t { Pending, Performing, Performed };

  struct Wait {
    exec::LongWait what;
    std::chrono::steady_clock::time_point since;
  };

  struct PendingCallback {
    cl_int trigger;
    Callback callback;
  };

  /// Calls `callback` once the status is `trigger` or beyond, which may be at once.
  void addCallback(cl_int trigger, Callback callback);
  /// Gives what runs the callbacks that are due, if any are.
  std::function<void()> takeDueCallbacks();
  /// Sets when it is ready, and whether it must fail, once all that it waits for has ended.
  void takeTimeOfDependencies();
  [[nodiscard]] Booking bookingFrom(Nanoseconds time) {
    return {context(), time, sequence_, false, work_.keepsCost ? &cost_ : nullptr};
  }
  /// For the observers, of a command that has just run.
  [[nodiscard]] results::EndedCommand describe(cl_int status) const;

  Ref<Queue> queue_;
  cl_command_type type_;
  std::atomic<cl_int> status_;
  std::atomic<bool> hasCallbacks_ = false;
  std::mutex callbackMutex_;
  std::vector<PendingCallback> callbacks_;

  // The rest is the scheduler's.

  Work work_;
  std::string kernelName_{work_.action ? work_.action->kernelName() : ""};
  std::uint64_t sequence_ = 0;
  results::QueuePosition position_;
  Nanoseconds queuedAt_ = 0;
  Nanoseconds readyAt_ = 0;
  Clock clock_{context().observers()}; ///< When it is ready, and once it has run, its end.
  CommandTimes interval_;
  std::unique_ptr<results::CommandCost> cost_;
  std::vector<Ref<Event>> waitList_;
  std::vector<Ref<Event>> predecessors_; ///< What the queue's order makes it wait for.
  bool isAwaited_ = false;

  // Admission's.
  std::uint64_t rank_ = 0;           ///< Of commands that are let go together, the lowest is first.
  std::vector<Ref<Event>> heldBack_; ///< The commands that wait for this to be admitted.
  std::size_t holders_ = 0;          ///< How many events hold this back.
  bool isAdmitted_ = false;
  bool mustFail_ = false; ///< It is a user event that failed, or waits for a failure.

  // The runner's.
  Stage stage_ = Stage::Pending;
  bool hasBegun_ = false;
  bool isSetAside_ = false;
  bool wasPerformed_ = false;
  bool wentWell_ = false;
  Nanoseconds startsAt_ = 0; ///< When it is ready and its board has its memory.
  std::chrono::steady_clock::duration hostTime_{};
  std::exception_ptr failureToBegin_;
  std::exception_ptr failure_;
  std::optional<Footprint> footprint_; ///< Only worked out if others may run beside it.
  std::unique_ptr<Wait> wait_;
};

using Events = std::vector<Ref<Event>>;

} // namespace mppasim::core
