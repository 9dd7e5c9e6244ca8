// A command and its status, or a user event.
#pragma once

#include "runtime/core/booking.h"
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
  /// Runs the command and books it on the device's timeline. It fails by throwing.
  std::function<CommandTimes(const Booking&)> run;
  MemoryUses uses;
  bool runHoldsObjects = true; ///< If not, `run` may be destroyed a little later.
  bool isOnBoard = false;      ///< It starts only when its board has the memory that it uses.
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
  [[nodiscard]] cl_int status() const { return status_; }
  [[nodiscard]] bool hasEnded() const { return status_ <= CL_COMPLETE; }
  [[nodiscard]] bool hasFailed() const { return status_ < CL_COMPLETE; }

  [[nodiscard]] Nanoseconds queuedAt() const { return queuedAt_; }
  /// Only once the event has ended.
  [[nodiscard]] CommandTimes interval() const { return interval_; }

private:
  friend class Scheduler;

  struct PendingCallback {
    cl_int trigger;
    Callback callback;
  };

  /// Calls `callback` once the status is `trigger` or beyond, which may be at once.
  void addCallback(cl_int trigger, Callback callback);
  /// Runs the callbacks that are due. No lock may be held.
  void runCallbacks();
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
  std::uint64_t sequence_ = 0;
  results::QueuePosition position_;
  Nanoseconds queuedAt_ = 0;
  Nanoseconds readyAt_ = 0;
  Clock clock_{context().observers()}; ///< When it is ready, and once it has run, its end.
  CommandTimes interval_;
  std::vector<Ref<Event>> waitList_;
  std::vector<Ref<Event>> predecessors_; ///< What the queue's order makes it wait for.
  std::vector<Ref<Event>> heldBack_;     ///< The commands that wait for this to be admitted.
  std::size_t holders_ = 0;              ///< How many events hold this back.
  bool isAdmitted_ = false;
  bool mustFail_ = false; ///< It is a user event that failed, or was held back by one.
  bool isAwaited_ = false;
};

using Events = std::vector<Ref<Event>>;

} // namespace mppasim::core
