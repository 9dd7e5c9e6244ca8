// The host's threads, on which commands and compute units run as fibers.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace mppasim::exec {

/// workers.cpp explains how fibers are placed.
class Workers {
  struct Thread;

public:
  /// Work that any number of fibers may join. Each calls `work`, which must take its tasks from a
  /// common store, and must not throw.
  class Job {
  public:
    explicit Job(std::function<void()> work) : work_(std::move(work)) {}

  private:
    friend class Workers;

    std::function<void()> work_;
    unsigned vacancies_ = 0;
    unsigned inside_ = 0;
    Thread* withdrawer_ = nullptr;
  };

  /// Threads start when they are first needed.
  explicit Workers(unsigned threads);
  /// No job may be left.
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  [[nodiscard]] unsigned threadCount() const { return threadCount_; }

  /// Lets so many more fibers join the job, counting the places that are still vacant. Thread-safe.
  void offer(Job& job, unsigned places);
  /// Calls `action` on a worker, which is the calling thread if it is one, and passes its exception
  /// on. Thread-safe.
  void call(const std::function<void()>& action);

  // Only a worker may call these. It must hold no lock, since other fibers run on its thread.

  /// Closes the job to newcomers, and waits for those that have joined.
  void withdraw(Job& job);
  /// For a fiber that may be waiting for other work: gives all other work a turn, begun or not.
  void yield();

private:
  using Lock = std::unique_lock<std::mutex>;

  bool addThread();
  void serve(Thread& self);
  Job* join(Thread& self);
  void workAndLeave(Thread& self, Job& job, Lock& lock);
  void startFiberIfWanted(Thread& self, Lock& lock);
  static void pause(Thread& self, Lock& lock);

  static thread_local Thread* current;

  unsigned threadCount_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Thread>> threads_;
  std::vector<Job*> open_; ///< Those with vacancies, the oldest offer first.
  std::atomic<bool> hasOpenJobs_ = false;
  bool isClosing_ = false;
};

} // namespace mppasim::exec
