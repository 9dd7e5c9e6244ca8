// Tells the units of a launch to give up.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>

namespace mppasim::exec {

class StopSignal {
public:
  enum class Verdict : std::uint8_t {
    GoOn,
    Stop,
    TimedOut ///< Given to one caller only, who reports it; the others are told to stop.
  };

  StopSignal(const std::atomic<bool>& cancelled, std::optional<std::chrono::milliseconds> timeout)
      : cancelled_(cancelled) {
    if (timeout)
      deadline_ = std::chrono::steady_clock::now() + *timeout;
  }

  void raise() { raised_ = true; }
  [[nodiscard]] bool wasRaised() const { return raised_; }

  /// Stops the launch for the exception that is being handled, and keeps it for the launch's end.
  /// Nothing may unwind before then, since paused fibers can only end by running on.
  void fail() {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    raise();
  }
  [[nodiscard]] const std::exception_ptr& failure() const { return failure_; }

  Verdict poll() {
    if (cancelled_)
      raise();
    if (raised_)
      return Verdict::Stop;
    if (!deadline_ || std::chrono::steady_clock::now() < *deadline_)
      return Verdict::GoOn;
    return raised_.exchange(true) ? Verdict::Stop : Verdict::TimedOut;
  }

private:
  const std::atomic<bool>& cancelled_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  std::atomic<bool> raised_ = false;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

} // namespace mppasim::exec
