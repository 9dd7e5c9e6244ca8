// What `mppasim check` remembers of a process's memory and commands, from launch to launch.
#pragma once

#include "device_sim/check/access_kind.h"
#include "device_sim/check/byte_set.h"
#include "device_sim/check/command_order.h"
#include "device_sim/check/shadow_memory.h"
#include "device_sim/config/settings.h"
#include "device_sim/exec/checks.h"
#include "device_sim/results/observers.h"

#include <deque>
#include <map>
#include <mutex>

namespace mppasim::check {

struct Command {
  CommandId id;
  results::QueuePosition position; ///< Its queue is 0 among kernels that enqueue kernels.
  std::uint64_t sequence = 0;      ///< Grows in the order of enqueueing.
  std::string function;            ///< The one that enqueued it.
  std::string kernel;              ///< If it is a launch.
};

struct LaunchOrigin {
  std::uint64_t command = 0; ///< Its sequence number.
  std::uint64_t program = 0; ///< For `Finding::program`.
};

/// Bytes of one allocation that a command has touched.
struct Touch {
  AccessKind kind = AccessKind::Read;
  ByteSet bytes;
  // In a kernel.
  SourceLine source;
  std::string variable;
};

struct MappedBytes {
  ByteSet bytes;
  bool isForWriting = false;

  bool operator==(const MappedBytes&) const = default;
};

/// The memory of a buffer and its views, of an SVM allocation, or of a program's variables.
struct Allocation {
  struct PastCommand {
    Command command;
    std::vector<Touch> touches;
  };

  Allocation(Bytes size, bool isDefined) : size(size), shadow(size, isDefined) {}

  /// The mapping that forbids such an access to the device, if any does.
  [[nodiscard]] const MappedBytes* mappingAgainst(const ByteSet& bytes, AccessKind kind) const;

  Bytes size;
  ShadowMemory shadow;
  std::vector<MappedBytes> mappings;
  std::deque<PastCommand> past; ///< Those that a later command could race with.
};

/// Commands take turns on one thread, and only the one whose turn it is may use an `Allocation`.
class Checker final : public results::Observer, public exec::Checks {
public:
  /// Findings go to the observers.
  Checker(config::Settings settings, results::Observers& observers)
      : settings_(std::move(settings)), observers_(observers) {}

  void allocated(const abi::BufferArgument& memory, bool holdsData) override {
    allocation(memory.allocation, memory.allocationSize, holdsData);
  }
  void freed(std::uint64_t allocation) override;
  void ordered(results::ClockId earlier, results::ClockId later) override {
    order_.order(earlier, later);
  }
  void polled(results::ClockId event, results::ClockId host) override { order_.poll(event, host); }
  void awaited(results::ClockId clock) override;
  void clockDestroyed(results::ClockId clock) override { order_.forget(clock); }
  void flushed(results::QueuePosition upTo) override { order_.flush(upTo); }
  void launchStarting(const results::StartingLaunch& launch) override;
  void launchEnded(const results::EndedLaunch& ended) override;
  void commandEnded(const results::EndedCommand& command) override;

  [[nodiscard]] const config::CheckSettings& settings() const { return settings_.check; }
  std::unique_ptr<exec::Screen> beginScreen(const exec::LaunchPlan& plan) override;
  std::unique_ptr<exec::LaunchChecks> beginChecks(const exec::LaunchPlan& plan) override;

  /// Gives whether to stop in the debugger now. Thread-safe.
  bool report(results::Finding finding) const { return observers_.report(std::move(finding)); }
  /// Reports what no kernel's frame belongs to, and stops here if it should. Thread-safe.
  void reportOnHost(results::Finding finding) const { observers_.reportOnHost(std::move(finding)); }

  /// Makes it if it is new, and only then looks at `isDefined`. Thread-safe.
  std::shared_ptr<Allocation> allocation(std::uint64_t id, Bytes size, bool isDefined);

  /// Notes what the running command with this sequence number has done.
  void touch(std::uint64_t command, const std::shared_ptr<Allocation>& allocation, Touch touch) {
    add(running_[command].touched, allocation, std::move(touch));
  }

private:
  /// Not sorted by address, since the order of findings must not depend on that.
  using Touches = std::vector<std::pair<std::shared_ptr<Allocation>, std::vector<Touch>>>;

  struct RunningCommand {
    Touches touched;
    std::string kernel; ///< The one that it has launched.
    // Of its launches that have ended, if it has several.
    Touches touchedByFamily;
    std::map<const Allocation*, std::deque<Allocation::PastCommand>> relatives;
  };

  void passOver(const results::StartingLaunch& launch);
  static void add(Touches& touches, const std::shared_ptr<Allocation>& allocation, Touch touch);
  /// Finds the races of `now` with the commands of `history` that aren't in `earlier`.
  void findRaces(Allocation::PastCommand now, const Past& earlier,
                 std::deque<Allocation::PastCommand>& history, Bytes allocationSize) const;

  config::Settings settings_;
  results::Observers& observers_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::shared_ptr<Allocation>> allocations_;
  CommandOrder order_;

  std::map<std::uint64_t, RunningCommand> running_; ///< By sequence number.
  LaunchOrigin starting_;                           ///< Of the launch whose checks begin next.
};

/// "4 bytes at offset 8"
std::string describeBytes(ByteRange range);

/// A region's name as messages give it, "'x'" or "a temporary", in the form for
/// `Finding::variable`.
std::string variableIn(std::string_view name);

} // namespace mppasim::check
