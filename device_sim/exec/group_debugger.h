// Lets gdb follow one work-item of a group. group_debugger.cpp explains how.
#pragma once

#include "device_sim/exec/launch_plan.h"
#include "device_sim/exec/wave.h"

#include <functional>

namespace mppasim::exec {

/// What tools/gdb/mppasim-gdb.py reads and writes while the process is stopped. It knows the
/// members by their order, and each has 64 bits.
struct DebuggedGroup {
  struct Item {
    const Wave::Status* status = nullptr;
    std::uint64_t line = 0; ///< The latest that it has come to, or 0 if it hasn't started.
    std::byte* variables = nullptr;
    const std::byte* pages = nullptr; ///< Its PE's, as `model::PeCache::frames`.
  };

  const char* description = nullptr; ///< JSON. Null unless the group is under way.
  Item* items = nullptr;
  std::uint64_t running = 0;
  std::uint64_t focus = 0;
  std::uint64_t mustStop = 0; ///< The work-item in focus announces its next line.
};

extern DebuggedGroup debuggedGroup;

/// For a unit on the fibers engine that runs code for `Checking::Stepped`.
class GroupDebugger {
public:
  using PagesOfPe = std::function<const std::byte*(unsigned)>;

  GroupDebugger(const LaunchPlan& plan, std::span<Wave> waves, PagesOfPe pagesOf);

  // These implement `abi::Callbacks`.
  abi::LineTurn atLine(Wave& wave, std::uint32_t line);
  abi::LineTurn afterStop(Wave& wave);

  /// Runs those of the waves that are paused at a line, until none is.
  void interleave(std::span<Wave* const> waves);
  void groupHasEnded();

private:
  void begin();
  [[nodiscard]] std::string describe() const;
  static abi::LineTurn pause(Wave& wave);

  const LaunchPlan& plan_;
  std::span<Wave> waves_;
  PagesOfPe pagesOf_;
  model::Extent group_{};
  std::string description_;
  std::vector<DebuggedGroup::Item> items_; ///< Empty unless the group is under way.
  bool hasLostFocus_ = false;              ///< The wave that has just paused has not done its line.
};

} // namespace mppasim::exec
