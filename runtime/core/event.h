// A command and its status, or a user event.
#pragma once

#include "runtime/core/memory_use.h"
#include "runtime/core/queue.h"

namespace mppasim::core {

/// From a command's start until it is complete.
struct CommandTimes : model::Interval {
  CommandTimes(model::Interval whole = {}, Nanoseconds afterOwnEnd = 0)
      : Interval(whole), afterOwnEnd(afterOwnEnd) {}

  Nanoseconds afterOwnEnd; ///< The last part, in which only a kernel's children run.
};

/// What a command does. The default only waits.
struct Work {
  /// Runs the command and books it on the device's timeline, no earlier than `ready`. It fails by
  /// throwing. `sequence` grows in the order of enqueueing.
  std::function<CommandTimes(Nanoseconds ready, std::uint64_t sequence)> run;
  MemoryUses uses;
  bool runHoldsObjects = true; ///< If not, `run` may be destroyed a little later.
};

class Event final : public ContextObject {
public:
  using Callback = std::function<void(cl_int status)>;

  /// A user event.
  explicit Event(Context& context);
  Event(Queue& queue, cl_command_type type, Work work);

  /// Null for a user event.
  [[nodiscard]] Queue* queue() const { return queue_.get(); }
  [[nodiscard]] cl_command_type type() const { return type_; }
  /// Only for the scheduler's thread, and empty once the command has run.
  [[nodiscard]] const MemoryUses& uses() const { return work_.uses; }
  [[nodiscard]] std::uint64_t sequence() const { return sequence_; }
  [[nodiscard]] cl_int status() const { return status_; }
  [[nodiscard]] bool hasEnded() const { return status_ <= CL_COMPLETE; }
  [[nodiscard]] bool hasFailed() const { return status_ < CL_COMPLETE; }

  [[nodiscard]] Nanoseconds queuedAt() const { return queuedAt_; }
  /// Only once the event has ended.
  [[nodiscard]] CommandTimes interval() const { return interval_; }

  /// Calls `callback` once the status is `trigger` or beyond, which may be at once.
  void addCallback(cl_int trigger, Callback callback);

private:
  friend class Scheduler;

  struct PendingCallback {
    cl_int trigger;
    Callback callback;
  };

  /// Runs the callbacks that are due. No lock may be held.
  void runCallbacks();

  Ref<Queue> queue_;
  cl_command_type type_;
  std::atomic<cl_int> status_;
  std::atomic<bool> hasCallbacks_ = false;
  std::mutex callbackMutex_;
  std::vector<PendingCallback> callbacks_;

  // The rest is the scheduler's.

  Work work_;
  std::uint64_t sequence_ = 0;
  Nanoseconds queuedAt_ = 0;
  Nanoseconds ready_ = 0;
  CommandTimes interval_;
  std::vector<Ref<Event>> waitList_;
  std::vector<Ref<Event>> predecessors_; ///< What the queue's order makes it wait for.
  std::vector<Ref<Event>> heldBack_;     ///< The commands that wait for this to be admitted.
  std::size_t holders_ = 0;              ///< How many events hold this back.
  check::CommandId id_;                  ///< Only while checking, as is the next.
  check::CommandSet past_;               ///< What it waits for, and itself once it has run.
  bool isAdmitted_ = false;
  bool isDoomed_ = false; ///< It was held back by a user event that failed.
  bool isAwaited_ = false;
};

using Events = std::vector<Ref<Event>>;

} // namespace mppasim::core
