// A thread for calls that may block for any time, such as the program's callbacks.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace mppasim::core {

/// Thread-safe. The thread starts with the first call, and outlives this until its calls are done.
class CallThread {
public:
  explicit CallThread(const char* name);
  ~CallThread();
  CallThread(const CallThread&) = delete;
  CallThread& operator=(const CallThread&) = delete;

  /// Calls are made in order. They must not throw.
  void post(std::function<void()> call);
  /// Gives whether all calls have returned within the time.
  [[nodiscard]] bool waitUntilIdle(std::chrono::nanoseconds limit) const;
  /// Takes no lock.
  [[nodiscard]] bool isIdle() const;
  /// Whether the caller runs on this thread.
  [[nodiscard]] bool isCurrent() const;

private:
  struct State;
  std::shared_ptr<State> state_;
};

} // namespace mppasim::core
