// A function that runs on a stack of its own and can be paused.
#pragma once

#include <boost/context/fiber.hpp>

#include <cstddef>
#include <functional>

namespace mppasim::exec {

/// Runs its body once each time it is resumed after the last run's end. It stays on the thread
/// that made it, and must be destroyed between runs.
class Fiber {
public:
  explicit Fiber(std::function<void()> body);
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  void resume();
  /// From inside the body: returns to whoever resumed it.
  void pause();

private:
  // AddressSanitizer must be told of each switch of stacks.
  void announceLeaving(bool forGood);
  void announceEntered();

  std::function<void()> body_;
  bool retiring_ = false;
  boost::context::stack_context stack_;
  boost::context::fiber inside_;
  boost::context::fiber outside_;

  [[maybe_unused]] const void* outsideStack_ = nullptr;
  [[maybe_unused]] std::size_t outsideStackSize_ = 0;
  [[maybe_unused]] void* fakeStack_ = nullptr;
};

} // namespace mppasim::exec
