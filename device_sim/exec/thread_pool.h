// Host threads that help the calling thread with a job.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace mppasim::exec {

class ThreadPool {
public:
  ThreadPool() = default;
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  /// Calls `work` on this thread, and on each of up to `helpers` others that wakes before that call
  /// returns. So `work` must take its tasks from a common store. It must not throw. A call from
  /// within a job gets no help.
  void run(unsigned helpers, const std::function<void()>& work);
  [[nodiscard]] bool isBusy() const { return hasJob_; }

private:
  void serve();

  std::mutex mutex_;
  std::condition_variable jobOpened_;
  std::condition_variable helpersDone_;
  const std::function<void()>* work_ = nullptr;
  unsigned vacancies_ = 0;
  unsigned working_ = 0;
  bool closing_ = false;
  std::atomic<bool> hasJob_ = false;
  std::vector<std::thread> threads_;
};

} // namespace mppasim::exec
