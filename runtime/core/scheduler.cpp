// Commands are booked in the order of their admission, which depends on the host's calls alone.
// That makes every simulated time repeatable.
//
// Simulated time flows through clocks. A command's clock follows the host's as it is enqueued, and
// then those of all that it waits for; the command is booked on the board's timeline from that time
// on. Independent commands therefore overlap in simulated time, however they ran. The
// host's clock stands still, except that it follows each command that the host finds to have ended.
//
// A callback runs at the time of its event, and so does a thread that a callback wakes to act for
// it, as language bindings arrange. It can't move the host's clock, since the thread that set it
// may be enqueueing at that moment, and its times would depend on which of the two came first.
//
// A queue doesn't keep the commands that have ended. Two clocks stand for them, and its frontier
// holds the few unfinished ones that a later command may have to wait for.
#include "runtime/core/scheduler.h"

#include "runtime/core/error.h"
#include "runtime/core/stalls.h"

#include <algorithm>
#include <chrono>

namespace mppasim::core {
namespace {

/// A host that is this many commands ahead waits for half of them, so that memory stays flat.
constexpr std::size_t longBacklog = 2048;
/// A host that has waited so long while no command ended is told what it waits for.
constexpr std::chrono::seconds longStall{3};

thread_local bool hasSetCallbacks = false;
thread_local std::optional<Nanoseconds> timeInCallback;

} // namespace

Scheduler::Scheduler(const config::Settings& settings, const results::Observers& observers,
                     exec::Workers& workers)
    : observers_(observers), admission_(settings.shuffle), runner_(*this, settings, workers) {}

Ref<Event> Scheduler::enqueue(Queue& queue, cl_command_type type, Events waitList, Work work,
                              Ordering ordering) {
  Ref<Event> command = Object::make<Event>(queue, type, std::move(work));
  command->waitList_ = std::move(waitList);

  Runner::Garbage garbage; // It is destroyed after the lock is released.
  Lock lock(mutex_);
  garbage = runner_.takeGarbage();
  command->sequence_ = nextSequence_++;
  if (queue.latest_.queue == 0)
    queue.latest_.queue = ++queueCount_;
  ++queue.latest_.number;
  command->position_ = queue.latest_;
  command->queuedAt_ = startFromHost(command->clock_);
  placeInQueue(*command, queue.isInOrder() ? Ordering{true, true} : ordering);
  admission_.submit(command);
  if (admission_.gatheredCount() == longBacklog)
    admission_.releaseGathered();
  if (command->isAdmitted_) {
    runner_.recruit();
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

void Scheduler::limitBacklog(Lock& lock) {
  if (admission_.fifo().size() % longBacklog == 0 && mayAwaitBacklog())
    awaitDepartures(lock, admission_.fifo().size() - longBacklog / 2, /*givesUp=*/true);
}

void Scheduler::awaitDepartures(Lock& lock, std::size_t count, bool givesUp) {
  const auto target = awaitedDepartures_.insert(admission_.departures() + count);
  const auto isReached = [&] { return admission_.departures() >= *target; };
  // A kernel that makes no progress may be waiting for this very thread.
  for (std::uint64_t before = admission_.departures();
       !progressed_.wait_for(lock, std::chrono::seconds(1), isReached);
       before = admission_.departures())
    if (admission_.departures() == before && (givesUp || admission_.fifo().front()->longWait()))
      break;
  awaitedDepartures_.erase(target);
}

void Scheduler::noteDepartures() {
  if (!awaitedDepartures_.empty() && admission_.departures() >= *awaitedDepartures_.begin())
    progressed_.notify_all();
}

bool Scheduler::mayAwaitBacklog() const {
  return !Runner::isOnWorker() && !runner_.isInCallback() && Runner::callingCommand() == nullptr;
}

void Scheduler::releaseGathered() {
  if (admission_.gatheredCount() == 0)
    return;
  admission_.releaseGathered();
  runner_.recruit();
}

/// The longer commands are gathered, the more orders there are. But after a flush the host may wait
/// for them in ways that can't be seen from here.
void Scheduler::releaseGatheredSoon() {
  if (admission_.gatheredCount() == 0)
    return;
  timer_.post([this, last = nextSequence_.load(), start = std::chrono::steady_clock::now()] {
    Lock lock(mutex_);
    const auto isReleased = [&] { return nextSequence_ - admission_.gatheredCount() >= last; };
    if (progressed_.wait_until(lock, start + shufflePatience_.left(), isReleased))
      return;
    shufflePatience_.runOut();
    releaseGathered();
  });
}

bool Scheduler::setUserEvent(Event& event, cl_int status) {
  {
    const Lock lock(mutex_);
    if (event.isAdmitted_)
      return false;
    event.mustFail_ = status != CL_COMPLETE;
    const Nanoseconds now = startFromHost(event.clock_);
    event.interval_ = model::Interval{now, now};
    end(event, status);
    admission_.release(event);
    runner_.recruit();
    releaseGatheredSoon();
  }
  if (const std::function<void()> due = event.takeDueCallbacks())
    due();
  return true;
}

void Scheduler::requireMayWait(const Queue* queue) const {
  require(!runner_.isInCallback(), CL_INVALID_OPERATION, "a callback can't wait for commands");
  const Event* caller = Runner::callingCommand();
  require(caller == nullptr || caller->queue() != queue, CL_INVALID_OPERATION,
          "a native kernel can't wait for its own queue");
}

void Scheduler::flush(const Queue& queue) {
  const Lock lock(mutex_);
  observers_.notify(&results::Observer::flushed, queue.latest_);
  releaseGatheredSoon();
}

void Scheduler::waitFor(Event& event) {
  Lock lock(mutex_);
  if (!event.hasEnded()) {
    requireMayWait(event.queue());
    releaseGathered();
    event.isAwaited_ = true;
    const std::deque<Ref<Event>>& fifo = admission_.fifo();
    for (std::uint64_t before = admission_.departures();
         !progressed_.wait_for(lock, longStall, [&] { return event.hasEnded(); });
         before = admission_.departures()) {
      if (admission_.departures() != before)
        continue;
      const std::string stall = describeStall(event, fifo.empty() ? nullptr : fifo.front().get());
      if (!stall.empty())
        printNoteOnce(fmt::format("no command has ended for {} s:\n{}", longStall.count(), stall));
    }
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
  releaseGathered();
  if (event.hasEnded()) {
    hostClock_.advanceTo(event.clock_.time());
    observers_.notify(&results::Observer::polled, event.clock_.id(), hostClock_.id());
    observers_.notify(&results::Observer::flushed, event.position_);
  }
  return event.status();
}

Nanoseconds Scheduler::hostTime() {
  const Lock lock(mutex_);
  return hostClock_.time();
}

void Scheduler::addCallback(Event& event, cl_int trigger, Event::Callback callback) {
  Lock lock(mutex_);
  const Nanoseconds setAt = now();
  hasSetCallbacks = true;
  releaseGatheredSoon();
  lock.unlock();
  event.addCallback(trigger, [setAt, this, &event, callback = std::move(callback)](cl_int status) {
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
  Lock lock(mutex_);
  releaseGathered();
  if (mayAwaitBacklog())
    awaitDepartures(lock, admission_.fifo().size(), /*givesUp=*/false);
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
