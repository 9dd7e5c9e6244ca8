// Answers what a kernel asks its PE: where it is, what the time is, and PAPI's counts.
#pragma once

#include "device_sim/exec/unit_memory.h"

#include <map>
#include <optional>

namespace mppasim::exec {

class PeMonitor {
public:
  PeMonitor(const config::Device& device, const UnitMemory& memory, model::UnitClock& clock)
      : device_(device), memory_(memory), clock_(clock) {}

  /// For a lane at a `SiteKind::AskPe`. `misses` counts its PE's loads that have missed.
  std::int64_t answer(const Wave& wave, unsigned lane, unsigned unit, std::uint64_t misses);

private:
  /// All that events are worked out from, as it stands at one question.
  struct Reading {
    Cycles now;
    Cycles stalled;
    std::uint64_t misses;
    std::array<std::uint64_t, abi::codeEventCount> code;

    [[nodiscard]] std::uint64_t operator[](abi::CodeEvent event) const {
      return code[static_cast<unsigned>(event)];
    }
  };
  using Event = std::uint64_t (*)(const Reading&);

  struct Counter {
    Event event;
    std::uint64_t origin = 0; ///< The event's value when the count was 0.
    std::uint64_t count = 0;  ///< While it is stopped.
  };
  struct EventSet {
    std::vector<Counter> counters;
    bool isRunning = false;
  };
  /// A work-item's own. A set's number is its index, and a destroyed one leaves a gap.
  struct EventSets {
    model::Extent group{};
    std::vector<std::optional<EventSet>> sets;
  };

  static Event eventNamed(std::string_view name);
  std::int64_t change(EventSet& set, abi::PeQuestion question, std::uint64_t operand,
                      const Reading& reading) const;

  const config::Device& device_;
  const UnitMemory& memory_;
  model::UnitClock& clock_;
  std::map<unsigned, EventSets> sets_; ///< By local index.
};

} // namespace mppasim::exec
