// The host memory that a command may touch, which says whether it can run beside another.
#pragma once

#include "device_sim/results/observer.h"

#include <vector>

namespace mppasim::core {

class Footprint {
public:
  /// Takes the box from its first byte to its last.
  void add(const results::BoxUse& use);
  void add(const void* start, std::size_t size, bool isWritten);
  /// For a command of which nothing is known.
  void addEverything() { isEverything_ = true; }

  /// Whether one may write what the other reads or writes.
  [[nodiscard]] bool conflictsWith(const Footprint& other) const;

private:
  struct Span {
    std::uintptr_t begin;
    std::uintptr_t end;
    bool isWritten;
  };

  std::vector<Span> spans_;
  bool isEverything_ = false;
};

} // namespace mppasim::core
