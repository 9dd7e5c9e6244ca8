// Each thread has a Boost.Fiber scheduler of its own, and a fiber stays on the thread that made it.
// A thread starts with one fiber, on its own stack, which runs one job after the other. That is all
// there is as long as nothing waits, so the usual launch pays nothing for fibers.
//
// When a fiber can't go on, because its kernel polls memory or its launch's last units are with
// other threads, its thread starts another fiber for a job that has a vacancy. So everything that
// is on offer makes progress, even with one thread. Only a thread that is among the least loaded
// does so, or the first to yield would take all the work for itself.
//
// Threads sleep on standard condition variables, since jobs are offered by the host program's
// threads too, and Boost.Fiber's own would install a scheduler in each of those.
#include "device_sim/exec/workers.h"

#include "device_sim/exec/stack_pool.h"
#include "device_sim/support/host_clock.h"
#include "device_sim/support/threads.h"

#include <boost/fiber/fiber.hpp>
#include <boost/fiber/operations.hpp>

#include <algorithm>
#include <condition_variable>
#include <future>
#include <utility>

namespace mppasim::exec {

struct Workers::Thread {
  /// As much as a thread usually has, since a command may run LLVM.
  static constexpr std::size_t stackSize = std::size_t{8} << 20;

  explicit Thread(Workers& owner) : owner(owner) {}

  void wake() {
    isAsleep = false;
    woken.notify_one();
  }

  Workers& owner;
  StackPool stacks{stackSize};
  std::condition_variable woken;
  std::atomic<unsigned> load = 0; ///< Its fibers that are in a job and able to run.
  bool isAsleep = false;
  std::thread handle;
};

thread_local Workers::Thread* Workers::current = nullptr;

Workers::Workers(unsigned threads) : threadCount_(threads) {}

Workers::~Workers() {
  Lock lock(mutex_);
  isClosing_ = true;
  for (const std::unique_ptr<Thread>& thread : threads_)
    thread->wake();
  lock.unlock();
  for (const std::unique_ptr<Thread>& thread : threads_)
    thread->handle.join();
}

void Workers::offer(Job& job, unsigned places) {
  Lock lock(mutex_);
  if (places <= job.vacancies_)
    return;
  if (job.vacancies_ == 0)
    open_.push_back(&job);
  hasOpenJobs_ = true;
  unsigned wanted = places - std::exchange(job.vacancies_, places);
  // Always the first ones, whose caches are warm.
  for (std::size_t index = 0; wanted != 0 && index < threadCount_; ++index) {
    if (index == threads_.size()) {
      if (!addThread())
        return;
      --wanted;
    } else if (Thread& thread = *threads_[index]; std::exchange(thread.isAsleep, false)) {
      lock.unlock(); // Or it would wake only to wait for the lock.
      thread.woken.notify_one();
      if (--wanted != 0)
        lock.lock();
    }
  }
}

bool Workers::addThread() {
  try {
    threads_.reserve(threadCount_);
    auto thread = std::make_unique<Thread>(*this);
    thread->handle = startThread("mppasim", [this, &self = *thread] { serve(self); });
    threads_.push_back(std::move(thread));
    return true;
  } catch (const std::exception&) {
    if (threads_.empty())
      throw;
    return false; // Those that there are will do.
  }
}

void Workers::call(const std::function<void()>& action) {
  if (current != nullptr && &current->owner == this)
    return action();
  std::packaged_task<void()> task(action);
  std::future<void> result = task.get_future();
  Job job(std::ref(task));
  // This thread only sleeps. If it belongs to other workers, it must not run their fibers here.
  Thread caller(*this);
  job.withdrawer_ = &caller;
  offer(job, 1);
  Lock lock(mutex_);
  caller.woken.wait(lock, [&] { return caller.load != 0; });
  result.get();
}

void Workers::withdraw(Job& job) {
  Thread& self = *current;
  Lock lock(mutex_);
  job.vacancies_ = 0;
  std::erase(open_, &job);
  hasOpenJobs_ = !open_.empty();
  if (job.inside_ == 0)
    return;
  job.withdrawer_ = &self;
  --self.load;
  while (job.inside_ != 0) {
    startFiberIfWanted(self, lock);
    pause(self, lock);
  }
}

void Workers::yield() {
  Thread& self = *current;
  if (hasOpenJobs_) {
    Lock lock(mutex_);
    startFiberIfWanted(self, lock);
  }
  if (self.load > 1)
    boost::this_fiber::yield();
}

void Workers::serve(Thread& self) {
  current = &self;
  if (mppasimKeepRealTime != nullptr)
    mppasimKeepRealTime();
  for (Lock lock(mutex_); !isClosing_;) {
    if (Job* job = join(self))
      workAndLeave(self, *job, lock);
    else
      pause(self, lock);
  }
}

Workers::Job* Workers::join(Thread& self) {
  const auto hasLessToDo = [&](const auto& other) { return other->load < self.load; };
  if (open_.empty() || std::ranges::any_of(threads_, hasLessToDo))
    return nullptr;
  Job* job = open_.front();
  if (--job->vacancies_ == 0)
    open_.erase(open_.begin());
  hasOpenJobs_ = !open_.empty();
  ++job->inside_;
  ++self.load;
  return job;
}

void Workers::workAndLeave(Thread& self, Job& job, Lock& lock) {
  lock.unlock();
  job.work_();
  lock.lock();
  --self.load;
  if (--job.inside_ == 0 && job.withdrawer_ != nullptr) {
    ++job.withdrawer_->load;
    job.withdrawer_->wake();
  }
}

void Workers::startFiberIfWanted(Thread& self, Lock& lock) {
  Job* job = join(self);
  if (job == nullptr)
    return;
  const auto body = [this, &self, job] {
    Lock own(mutex_);
    workAndLeave(self, *job, own);
  };
  try {
    boost::fibers::fiber(std::allocator_arg, self.stacks.allocator(), body).detach();
  } catch (const std::bad_alloc&) {
    // There is no room for a stack, so this fiber has to wait until that work is done.
    workAndLeave(self, *job, lock);
  }
}

void Workers::pause(Thread& self, Lock& lock) {
  if (self.load == 0) {
    self.isAsleep = true;
    self.woken.wait(lock, [&] { return !self.isAsleep; });
  } else {
    lock.unlock();
    boost::this_fiber::yield();
    lock.lock();
  }
}

} // namespace mppasim::exec
