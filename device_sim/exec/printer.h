// Collects what a unit's work-items print.
#pragma once

#include "device_sim/exec/unit_memory.h"

#include <utility>

namespace mppasim::exec {

/// Within a phase the text is put in the order of the work-items, whichever engine ran them.
class Printer {
public:
  explicit Printer(const UnitMemory& memory) : memory_(memory) {}

  void serve(const Wave& wave, const abi::Site& call, abi::LaneMask mask);
  void endPhase() {
    if (phase_.empty())
      return;
    for (const auto& [localIndex, text] : std::exchange(phase_, {}))
      text_ += text;
  }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  std::string take() {
    size_ = 0;
    return std::exchange(text_, {});
  }

private:
  /// Gives false if the format is bad or the buffer is full.
  bool print(const Wave& wave, std::span<const abi::ValueLayout> layouts, unsigned lane);

  const UnitMemory& memory_;
  std::map<unsigned, std::string> phase_;
  std::string text_;
  Bytes size_ = 0;
};

} // namespace mppasim::exec
