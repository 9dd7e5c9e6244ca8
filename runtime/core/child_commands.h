// The commands and events that kernels make under one command of the host's, and their order.
#pragma once

#include "runtime/core/clock.h"
#include "runtime/core/kernel_launch.h"

#include <map>
#include <unordered_map>

namespace mppasim::core {

/// A kernel, a marker or a user event.
struct ChildCommand {
  using Pointer = std::shared_ptr<ChildCommand>;

  explicit ChildCommand(const results::Observers& observers)
      : ready(observers), complete(observers) {}

  std::optional<KernelLaunch> kernel; ///< Until it has run.
  Pointer parent;
  unsigned depth = 0;
  std::uint64_t parentLaunch = 0; ///< The number of the launch that enqueued it.
  std::uint64_t queue = 0;
  Bytes bytesInQueue = 0;
  bool isUserEvent = false;
  bool wasSet = false;

  Clock ready;
  model::Interval interval;
  Clock complete;          ///< With all its children.
  unsigned awaited = 0;    ///< The events of its wait list that aren't complete.
  unsigned unfinished = 1; ///< Itself and its children.
  bool hasFailed = false;
  std::vector<Pointer> dependants;
  std::vector<std::byte*> profiles; ///< Where its times go once it is complete.

  [[nodiscard]] bool isComplete() const { return unfinished == 0; }
};

/// Not thread-safe.
class ChildCommands {
public:
  using Pointer = ChildCommand::Pointer;

  ChildCommands() = default;
  ~ChildCommands();
  ChildCommands(const ChildCommands&) = delete;
  ChildCommands& operator=(const ChildCommands&) = delete;

  // Events are named by numbers from 1, which are not used again.

  [[nodiscard]] std::size_t eventCount() const { return events_.size(); }
  std::uint64_t makeEvent(Pointer command);
  /// Null unless the event is live.
  [[nodiscard]] Pointer find(std::uint64_t event) const;
  void retain(std::uint64_t event);
  void release(std::uint64_t event);
  static void profile(ChildCommand& command, std::byte* times);

  /// The command can start at `ready`, or when the others are complete.
  void submit(const Pointer& command, Nanoseconds ready, std::span<const Pointer> waitList);
  /// The command that could start first. Null if none can.
  Pointer takeNext();
  /// From now on the deepest come first, so that a recursion that fills a queue reaches its limit.
  void preferDepth() { prefersDepth_ = true; }
  /// The command's own part is over. It is complete once its children are.
  void end(const Pointer& command, model::Interval interval);

private:
  struct LiveEvent {
    Pointer command;
    std::uint64_t references = 1;
  };

  void makeStartable(const Pointer& command);

  std::unordered_map<std::uint64_t, LiveEvent> events_;
  std::uint64_t lastEvent_ = 0;
  std::multimap<std::pair<int, Nanoseconds>, Pointer> startable_;
  std::unordered_map<ChildCommand*, Pointer> waiting_;
  bool prefersDepth_ = false;
};

} // namespace mppasim::core
