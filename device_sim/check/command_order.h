// Works out which commands happen before which, from what the runtime's clocks learn.
#pragma once

#include "device_sim/check/command_set.h"
#include "device_sim/results/observer.h"

#include <mutex>
#include <unordered_map>

namespace mppasim::check {

/// The commands that happen before some point.
struct Past {
  CommandSet guaranteed;
  /// Those that do only if finding an event complete in a query orders commands. OpenCL says that
  /// it doesn't, though it does on most devices.
  CommandSet polled;
};

/// A command has waited for another queue's, which the program hadn't flushed.
struct UnflushedWait {
  results::QueuePosition waiter;
  results::QueuePosition awaited;
};

/// Thread-safe.
class CommandOrder {
public:
  void order(results::ClockId earlier, results::ClockId later);
  void poll(results::ClockId event, results::ClockId host);
  void forget(results::ClockId clock);
  void flush(results::QueuePosition upTo);

  /// Adds the launch of a kernel that enqueues, or of a child, to the clock's past, and gives that.
  Past passLaunch(results::ClockId clock, CommandId launch);
  /// Likewise for a command, which gets its id here.
  std::pair<CommandId, Past> passCommand(const results::EndedCommand& command);

  /// The waits before `clock` that are still unflushed now that the host has waited for it. Each is
  /// given once.
  std::vector<UnflushedWait> takeUnflushedWaits(results::ClockId clock);

private:
  struct Lane {
    std::uint64_t queue = 0; ///< The one that is using it.
    std::uint64_t length = 0;
  };

  CommandId nextId(std::uint64_t queue, const Past& past);
  [[nodiscard]] bool isFlushed(results::QueuePosition command);

  std::mutex mutex_;
  std::unordered_map<results::ClockId, Past> pasts_;
  std::vector<Lane> lanes_{Lane()}; ///< The first is for `passLaunch`.
  std::unordered_map<std::uint64_t, std::uint64_t> laneOfQueue_;
  std::unordered_map<std::uint64_t, std::uint64_t> flushedUpTo_;
  std::vector<std::pair<CommandId, UnflushedWait>> unflushed_;
};

} // namespace mppasim::check
