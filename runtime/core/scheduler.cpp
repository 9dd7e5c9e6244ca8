// The order of commands.
//
// One worker thread runs the commands of all queues from a FIFO. A command is *admitted* to the
// FIFO once everything that it waits for has been admitted, and a user event counts as admitted
// once it is set. So whatever reaches the front can run at once, and the order of execution depends
// on the order of the host's calls alone, never on how fast a thread was. That makes every
// simulated time repeatable.
//
// Simulated time flows through clocks. A command's clock follows the host's as it is enqueued, and
// then those of all that it waits for; the command is booked on the board's timeline from that time
// on. Independent commands therefore overlap in simulated time although they run one by one. The
// host's clock stands still, except that it follows each command that the host finds to have ended.
//
// A callback runs at the time of its event, and so does a thread that a callback wakes to act for
// it, as language bindings arrange. It can't move the host's clock, since the thread that set it
// may be enqueueing at that moment, and its times would depend on which of the two came first.
//
// A queue doesn't keep the commands that have ended. Two clocks stand for them, and its frontier
// holds the few unfinished ones that a later command may have to wait for.
//
// In a stream of small launches the worker is the bottleneck, and destroying a command is a good
// part of its work, the more so as another thread allocated it. So while the host keeps enqueueing,
// the worker leaves what has run in `garbage_`, and each enqueue destroys one entry. The program
// must not notice the delay, for instance by a queue's reference count or a late destructor
// callback. Hence garbage is only left while the next command is of the same queue, and keeps that
// alive anyway.
#include "runtime/core/scheduler.h"

#include "runtime/core/boards.h"
#include "runtime/core/error.h"

#include <pthread.h>

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <csignal>
#include <thread>

namespace mppasim::core {
namespace {

/// A host that is this many commands ahead waits for half of them, so that memory stays flat.
constexpr std::size_t longBacklog = 2048;

thread_local bool isWorkerThread = false;
thread_local bool hasSetCallbacks = false;
thread_local std::optional<Nanoseconds> timeInCallback;

/// Threads that start meanwhile inherit the mask, and so never take the host's signals.
class BlockedSignals {
public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    // A fault in one of the host's callbacks should still reach the host's handler.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL})
      sigdelset(&blocked, fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

private:
  sigset_t previous_{};
};

/// Reports the exception that is being handled, and gives the command's status.
cl_int reportFailure(const Event& command) {
  return reportCurrentException("a command failed", &command.context().platform(),
                                &command.context());
}

} // namespace

Ref<Event> Scheduler::enqueue(Queue& queue, cl_command_type type, Events waitList, Work work,
                              Ordering ordering) {
  Ref<Event> command = Object::make<Event>(queue, type, std::move(work));
  command->waitList_ = std::move(waitList);

  Garbage garbage; // It is destroyed after the lock is released.
  Lock lock(mutex_);
  startWorker();
  if (!garbage_.empty()) {
    garbage = std::move(garbage_.back());
    garbage_.pop_back();
  }
  command->sequence_ = nextSequence_++;
  if (queue.latest_.queue == 0)
    queue.latest_.queue = ++queueCount_;
  ++queue.latest_.number;
  command->position_ = queue.latest_;
  command->queuedAt_ = startFromHost(command->clock_);
  placeInQueue(*command, queue.isInOrder() ? Ordering{true, true} : ordering);
  for (const Events* events : {&command->waitList_, &command->predecessors_}) {
    for (const Ref<Event>& dependency : *events) {
      if (!dependency->isAdmitted_) {
        dependency->heldBack_.push_back(command);
        ++command->holders_;
      }
    }
  }
  if (command->holders_ == 0) {
    admit(command);
    limitBacklog(lock);
  }
  return command;
}

Nanoseconds Scheduler::now() const {
  return timeInCallback.value_or(
      std::max(hostClock_.time(), hasSetCallbacks ? 0 : latestCallback_));
}

Nanoseconds Scheduler::startFromHost(Clock& clock) const {
  clock.learnOf(hostClock_);
  clock.advanceTo(now());
  return clock.time();
}

void Scheduler::placeInQueue(Event& command, Ordering ordering) {
  Queue& queue = *command.queue_;
  if (ordering.followsEarlier) {
    command.clock_.follow(queue.ended_);
    for (const auto& [sequence, earlier] : queue.frontier_)
      command.predecessors_.emplace_back(*earlier);
    queue.frontier_.clear();
  } else if (queue.barrier_ != nullptr) {
    command.predecessors_.emplace_back(*queue.barrier_);
  } else {
    command.clock_.follow(queue.afterBarrier_);
  }
  queue.frontier_.emplace(command.sequence_, &command);
  if (ordering.precedesLater)
    queue.barrier_ = &command;
}

void Scheduler::admit(Ref<Event> command) {
  command->isAdmitted_ = true;
  command->status_ = CL_SUBMITTED;
  fifo_.push_back(std::move(command));
  hasWork_.notify_one();
}

void Scheduler::admitHeldBack(Event& userEvent) {
  std::map<std::uint64_t, Ref<Event>> freed;
  const auto letGo = [&](Event& holder) {
    for (Ref<Event>& command : std::exchange(holder.heldBack_, {})) {
      command->mustFail_ |= holder.mustFail_;
      if (--command->holders_ == 0)
        freed.emplace(command->sequence_, command);
    }
  };
  letGo(userEvent);
  while (!freed.empty()) {
    admit(std::move(freed.extract(freed.begin()).mapped()));
    letGo(*fifo_.back());
  }
}

void Scheduler::limitBacklog(Lock& lock) {
  if (fifo_.size() % longBacklog != 0 || isWorkerThread)
    return;
  // A worker that makes no progress may be waiting for this very thread, in a callback or a kernel.
  const auto isShort = [&] { return fifo_.size() <= longBacklog / 2; };
  for (std::uint64_t before = commandsRun_;
       !progressed_.wait_for(lock, std::chrono::seconds(1), isShort) && commandsRun_ != before;)
    before = commandsRun_;
}

bool Scheduler::setUserEvent(Event& event, cl_int status) {
  {
    const Lock lock(mutex_);
    if (event.isAdmitted_)
      return false;
    event.isAdmitted_ = true;
    event.mustFail_ = status != CL_COMPLETE;
    const Nanoseconds now = startFromHost(event.clock_);
    event.interval_ = model::Interval{now, now};
    end(event, status);
    admitHeldBack(event);
  }
  event.runCallbacks();
  return true;
}

void Scheduler::requireMayWait() {
  require(!isWorkerThread, CL_INVALID_OPERATION,
          "a callback or native kernel can't wait for commands, which run only after it returns");
}

void Scheduler::flush(const Queue& queue) {
  const Lock lock(mutex_);
  observers_.notify(&results::Observer::flushed, queue.latest_);
}

void Scheduler::waitFor(Event& event) {
  Lock lock(mutex_);
  if (!event.hasEnded()) {
    requireMayWait();
    event.isAwaited_ = true;
    progressed_.wait(lock, [&] { return event.hasEnded(); });
  }
  hostClock_.follow(event.clock_);
}

void Scheduler::wait(std::span<const Ref<Event>> events) {
  for (const Ref<Event>& event : events)
    if (event->queue_)
      flush(*event->queue_);
  for (const Ref<Event>& event : events) {
    waitFor(*event);
    observers_.notify(&results::Observer::awaited, event->clock_.id());
  }
}

void Scheduler::finish(Queue& queue) {
  flush(queue);
  Events pending;
  {
    const Lock lock(mutex_);
    hostClock_.follow(queue.ended_);
    for (const auto& [sequence, command] : queue.frontier_)
      pending.emplace_back(*command);
  }
  // Newest first, so that this thread is usually woken only once.
  for (; !pending.empty(); pending.pop_back())
    waitFor(*pending.back());
  observers_.notify(&results::Observer::awaited, queue.ended_.id());
}

cl_int Scheduler::poll(const Event& event) {
  const Lock lock(mutex_);
  if (event.hasEnded()) {
    hostClock_.advanceTo(event.clock_.time());
    observers_.notify(&results::Observer::polled, event.clock_.id(), hostClock_.id());
    observers_.notify(&results::Observer::flushed, event.position_);
  }
  return event.status();
}

void Scheduler::addCallback(Event& event, cl_int trigger, Event::Callback callback) {
  Lock lock(mutex_);
  const Nanoseconds setAt = now();
  hasSetCallbacks = true;
  lock.unlock();
  event.addCallback(trigger, [=, this, &event](cl_int status) {
    const std::optional<Nanoseconds> outer =
        std::exchange(timeInCallback, std::max(setAt, learnOf(event, status)));
    callback(status);
    timeInCallback = outer;
  });
}

Nanoseconds Scheduler::learnOf(const Event& event, cl_int status) {
  const Lock lock(mutex_);
  if (event.hasEnded()) {
    hostClock_.learnOf(event.clock_);
    observers_.notify(&results::Observer::flushed, event.position_);
  }
  const Nanoseconds time = status == CL_SUBMITTED ? event.queuedAt_
                           : status == CL_RUNNING ? event.readyAt_
                                                  : event.interval_.end;
  latestCallback_ = std::max(latestCallback_, time);
  return time;
}

void Scheduler::drain() {
  Ref<Event> last;
  Lock lock(mutex_);
  if (fifo_.empty() || isWorkerThread)
    return;
  last = fifo_.back();
  last->isAwaited_ = true;
  progressed_.wait(lock, [&] { return last->hasEnded(); });
}

bool Scheduler::isQuiet() const { return isWorkerThread || !isWorking_; }

void Scheduler::startWorker() {
  if (hasWorker_)
    return;
  const BlockedSignals blocked;
  std::thread([this] { work(); }).detach();
  hasWorker_ = true;
}

void Scheduler::work() {
  isWorkerThread = true;
  pthread_setname_np(pthread_self(), "mppasim");
  std::fesetenv(FE_DFL_ENV); // The host may have changed its rounding or be flushing denormals.
  for (Garbage latest;;) {
    Ref<Event> command = takeNext(std::move(latest));
    Work work = run(*command);
    latest = {std::move(command), std::move(work)};
  }
}

Ref<Event> Scheduler::takeNext(Garbage previous) {
  Lock lock(mutex_);
  if (previous.command && !fifo_.empty() && fifo_.front()->queue() == previous.command->queue() &&
      garbage_.size() < longBacklog) {
    garbage_.push_back(std::move(previous));
    return fifo_.front();
  }
  std::vector<Garbage> garbage = std::exchange(garbage_, {});
  lock.unlock(); // Dropping them may run destructor callbacks.
  garbage.clear();
  previous = {};

  lock.lock();
  isWorking_ = false;
  hasWork_.wait(lock, [&] { return !fifo_.empty(); });
  isWorking_ = true;
  return fifo_.front();
}

Work Scheduler::run(Event& command) {
  cl_int status = execute(command);
  command.clock_.advanceTo(command.interval_.end);
  try {
    if (!isAbandoned(command))
      observers_.notify(&results::Observer::commandEnded, command.describe(status));
  } catch (...) {
    status = reportFailure(command);
  }
  // A host that sees the command end must find the memory of its released buffers free. Dropping
  // the dependencies also keeps finished events from forming chains.
  Work rest = std::exchange(command.work_, {});
  rest.uses = {};
  if (rest.runHoldsObjects)
    rest.run = {};
  command.waitList_ = {};
  command.predecessors_ = {};
  {
    const Lock lock(mutex_);
    fifo_.pop_front();
    ++commandsRun_;
    end(command, status);
    if (fifo_.size() == longBacklog / 2)
      progressed_.notify_all();
  }
  if (!isAbandoned(command))
    command.runCallbacks();
  return rest;
}

cl_int Scheduler::execute(Event& command) const {
  for (const Events* events : {&command.waitList_, &command.predecessors_})
    for (const Ref<Event>& dependency : *events)
      command.clock_.follow(dependency->clock_);
  const Nanoseconds ready = command.readyAt_ = command.clock_.time();
  command.interval_ = model::Interval{ready, ready};

  if (isAbandoned(command))
    return CL_OUT_OF_RESOURCES;
  if (command.mustFail_ ||
      std::ranges::any_of(command.waitList_, [](const auto& event) { return event->hasFailed(); }))
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

  command.status_ = CL_RUNNING;
  command.runCallbacks();
  try {
    Booking booking{command.context(), ready, command.sequence_};
    if (command.work_.isOnBoard)
      booking.ready = bringToBoard(command.queue_->device().board(), command.work_.uses, booking);
    if (command.work_.run)
      command.interval_ = command.work_.run(booking);
    return CL_COMPLETE;
  } catch (...) {
    return isAbandoned(command) ? CL_OUT_OF_RESOURCES : reportFailure(command);
  }
}

void Scheduler::end(Event& event, cl_int status) {
  if (Queue* queue = event.queue()) {
    queue->frontier_.erase(event.sequence_);
    queue->ended_.follow(event.clock_);
    if (queue->barrier_ == &event) {
      queue->afterBarrier_.follow(event.clock_);
      queue->barrier_ = nullptr;
    }
  }
  event.status_ = status;
  if (event.isAwaited_)
    progressed_.notify_all();
}

} // namespace mppasim::core
