// How long commands hold back for something that may be waiting for them.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>

namespace mppasim::core {

/// Nobody can tell a slow callback or kernel from one that waits for a later command. Holding back
/// keeps the order of a run repeatable, and giving up keeps it going. Each time that it runs out,
/// the patience halves, so a program that waits often loses about a second in all. Thread-safe.
class Patience {
public:
  using Duration = std::chrono::steady_clock::duration;

  [[nodiscard]] Duration left() const { return left_; }
  void runOut() { left_ = std::max<Duration>(left() / 2, std::chrono::milliseconds(1)); }

private:
  std::atomic<Duration> left_ = Duration(std::chrono::milliseconds(500));
};

} // namespace mppasim::core
