#include "runtime/core/scheduler.h"

#include "runtime/core/checks.h"
#include "runtime/core/error.h"
#include "runtime/core/simulator.h"
#include "runtime/core/tracer.h"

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

} // namespace

Ref<Event> Scheduler::enqueue(Queue& queue, cl_command_type type, Events waitList, Work work,
                              Ordering ordering) {
  Ref<Event> command = Object::make<Event>(queue, type, std::move(work));
  command->waitList_ = std::move(waitList);

  Spent spent; // Outlives the lock.
  Lock lock(mutex_);
  startWorker();
  if (!spent_.empty()) {
    spent = std::move(spent_.back());
    spent_.pop_back();
  }
  command->sequence_ = nextSequence_++;
  command->queuedAt_ = command->ready_ = hostClock_;
  if (checker() != nullptr)
    nameForChecks(*command);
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

void Scheduler::placeInQueue(Event& command, Ordering ordering) {
  Queue& queue = *command.queue_;
  if (ordering.followsEarlier) {
    command.ready_ = std::max(command.ready_, queue.latestEnd_);
    command.past_.add(queue.ended_);
    for (const auto& [sequence, earlier] : queue.frontier_)
      command.predecessors_.emplace_back(*earlier);
    queue.frontier_.clear();
  } else if (queue.barrier_ != nullptr) {
    command.predecessors_.emplace_back(*queue.barrier_);
  } else {
    command.ready_ = std::max(command.ready_, queue.barrierEnd_);
    command.past_.add(queue.endedWithBarrier_);
  }
  queue.frontier_.emplace(command.sequence_, &command);
  if (ordering.precedesLater)
    queue.barrier_ = &command;
}

void Scheduler::nameForChecks(Event& command) {
  check::CommandId& last = command.queue_->lastCommand_;
  last = {last.queue != 0 ? last.queue : ++checkedQueues_, last.number + 1};
  command.id_ = last;
  command.past_ = seenByHost_;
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
      command->isDoomed_ |= holder.isDoomed_;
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
    event.isDoomed_ = status != CL_COMPLETE;
    event.interval_ = model::Interval{hostClock_, hostClock_};
    event.past_ = seenByHost_;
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

void Scheduler::wait(Event& event) {
  if (!event.hasEnded()) {
    requireMayWait();
    Lock lock(mutex_);
    event.isAwaited_ = true;
    progressed_.wait(lock, [&] { return event.hasEnded(); });
  }
  observe(event);
}

void Scheduler::finish(Queue& queue) {
  Events pending;
  {
    const Lock lock(mutex_);
    hostClock_ = std::max(hostClock_, queue.latestEnd_);
    seenByHost_.add(queue.ended_);
    for (const auto& [sequence, command] : queue.frontier_)
      pending.emplace_back(*command);
  }
  // Newest first, so that this thread is usually woken only once.
  for (; !pending.empty(); pending.pop_back())
    wait(*pending.back());
}

cl_int Scheduler::observe(const Event& event) {
  const Lock lock(mutex_);
  if (event.hasEnded()) {
    hostClock_ = std::max(hostClock_, event.interval_.end);
    seenByHost_.add(event.past_);
  }
  return event.status();
}

void Scheduler::learnOf(const Event& event) {
  const Lock lock(mutex_);
  if (event.hasEnded())
    seenByHost_.add(event.past_);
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
  for (Spent latest;;) {
    Ref<Event> command = takeNext(std::move(latest));
    Work work = run(*command);
    latest = {std::move(command), std::move(work)};
  }
}

Ref<Event> Scheduler::takeNext(Spent previous) {
  Lock lock(mutex_);
  // The next command keeps alive all that the spent ones do, so it doesn't show when they go.
  if (previous.command && !fifo_.empty() && fifo_.front()->queue() == previous.command->queue() &&
      spent_.size() < longBacklog) {
    spent_.push_back(std::move(previous));
    return fifo_.front();
  }
  std::vector<Spent> spent = std::exchange(spent_, {});
  lock.unlock(); // Dropping them may run destructor callbacks.
  spent.clear();
  previous = {};

  lock.lock();
  isWorking_ = false;
  hasWork_.wait(lock, [&] { return !fifo_.empty(); });
  isWorking_ = true;
  return fifo_.front();
}

Work Scheduler::run(Event& command) {
  if (checker() != nullptr) {
    for (const Events* events : {&command.waitList_, &command.predecessors_})
      for (const Ref<Event>& dependency : *events)
        command.past_.add(dependency->past_);
    command.past_.add(command.id_);
  }
  const cl_int status = execute(command);
  if (Tracer* tracer = Simulator::instance().tracer.get(); tracer && !isAbandoned(command))
    tracer->commandEnded(command, status, command.waitList_);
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
  Nanoseconds ready = command.ready_;
  for (const Events* events : {&command.waitList_, &command.predecessors_})
    for (const Ref<Event>& dependency : *events)
      ready = std::max(ready, dependency->interval_.end);
  command.interval_ = model::Interval{ready, ready};

  if (isAbandoned(command))
    return CL_OUT_OF_RESOURCES;
  if (command.isDoomed_ ||
      std::ranges::any_of(command.waitList_, [](const auto& event) { return event->hasFailed(); }))
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

  command.status_ = CL_RUNNING;
  command.runCallbacks();
  try {
    if (command.work_.run)
      command.interval_ = command.work_.run(ready, command.sequence_);
    if (checker() != nullptr)
      checkCommand(command, command.id_, command.sequence_, command.past_);
    return CL_COMPLETE;
  } catch (...) {
    if (checker() != nullptr)
      checker()->abandonCommand();
    return isAbandoned(command) ? CL_OUT_OF_RESOURCES
                                : reportCurrentException("a command failed", &command.context());
  }
}

void Scheduler::end(Event& event, cl_int status) {
  if (Queue* queue = event.queue()) {
    queue->frontier_.erase(event.sequence_);
    queue->latestEnd_ = std::max(queue->latestEnd_, event.interval_.end);
    queue->ended_.add(event.past_);
    if (queue->barrier_ == &event) {
      queue->endedWithBarrier_ = event.past_;
      queue->barrier_ = nullptr;
      queue->barrierEnd_ = event.interval_.end;
    }
  }
  event.status_ = status;
  if (event.isAwaited_)
    progressed_.notify_all();
}

} // namespace mppasim::core
