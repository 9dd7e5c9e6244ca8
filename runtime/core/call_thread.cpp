#include "runtime/core/call_thread.h"

#include "device_sim/support/threads.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace mppasim::core {

struct CallThread::State {
  explicit State(const char* name) : name(name) {}

  void serve() {
    current = this;
    std::unique_lock lock(mutex);
    for (;;) {
      changed.wait(lock, [&] { return !calls.empty() || isOrphan; });
      if (calls.empty())
        return;
      std::function<void()> call = std::move(calls.front());
      calls.pop_front();
      lock.unlock();
      call();
      call = {};
      lock.lock();
      if (--unfinished == 0)
        changed.notify_all();
    }
  }

  static inline thread_local const State* current = nullptr;

  const char* name;
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> calls;
  std::atomic<std::size_t> unfinished = 0;
  bool hasStarted = false;
  bool isOrphan = false;
};

CallThread::CallThread(const char* name) : state_(std::make_shared<State>(name)) {}

CallThread::~CallThread() {
  const std::scoped_lock lock(state_->mutex);
  state_->isOrphan = true;
  state_->changed.notify_all();
}

void CallThread::post(std::function<void()> call) {
  const std::scoped_lock lock(state_->mutex);
  if (!state_->hasStarted)
    startThread(state_->name, [state = state_] { state->serve(); }).detach();
  state_->hasStarted = true;
  state_->calls.push_back(std::move(call));
  ++state_->unfinished;
  state_->changed.notify_all();
}

bool CallThread::waitUntilIdle(std::chrono::nanoseconds limit) const {
  std::unique_lock lock(state_->mutex);
  return state_->changed.wait_for(lock, limit, [&] { return isIdle(); });
}

bool CallThread::isIdle() const { return state_->unfinished == 0; }

bool CallThread::isCurrent() const { return State::current == state_.get(); }

} // namespace mppasim::core
