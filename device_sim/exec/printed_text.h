// What a unit's work-items print.
#pragma once

#include "device_sim/abi/launch.h"

#include <map>
#include <string>
#include <utility>

namespace mppasim::exec {

/// Within a phase the text is put in the order of the work-items, whichever engine ran them.
class PrintedText {
public:
  /// Gives false if the buffer is full.
  bool add(unsigned localIndex, const std::string& text) {
    if (size_ + text.size() > abi::printfBufferSize)
      return false;
    size_ += text.size();
    phase_[localIndex] += text;
    return true;
  }

  void endPhase() {
    if (phase_.empty())
      return;
    for (const auto& [localIndex, text] : phase_)
      text_ += text;
    phase_.clear();
  }

  [[nodiscard]] bool empty() const { return size_ == 0; }

  std::string take() {
    size_ = 0;
    return std::exchange(text_, {});
  }

private:
  std::map<unsigned, std::string> phase_;
  std::string text_;
  Bytes size_ = 0;
};

} // namespace mppasim::exec
