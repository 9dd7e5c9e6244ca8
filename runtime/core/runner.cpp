// Commands are performed out of order and end in order, as a processor's instructions do.
//
// One fiber at a time is the *leader*. It takes the front of the FIFO through three steps: the
// command begins, which gives it its simulated start; it is performed on the host's memory; and it
// is booked on the timeline and ends. Other fibers look ahead, and perform commands early if all
// that those wait for has been performed and no earlier command may touch the same memory. The
// program can't tell: statuses, callbacks, output and simulated times all come from the leader.
//
// The front may be waiting for a later command, or for a host that waits for one. A launch says so
// when all its units have long been polling memory. It is then *set aside*: it keeps running, but
// leaves the FIFO together with what depends on it, and comes back once it has been performed. That
// happens at once if a later command may touch its memory, and else when the patience runs out. A
// native kernel is set aside in the same way, and a callback that takes so long is left to itself.
//
// In a stream of small launches the leader is the bottleneck, and destroying a command is a good
// part of its work, the more so as another thread allocated it. So while the host keeps enqueueing,
// the leader leaves what has ended in `garbage_`, and each enqueue destroys one entry. The program
// must not notice the delay, for instance by a queue's reference count or a late destructor
// callback. Hence garbage is only left while the next command is of the same queue, and keeps that
// alive anyway.
#include "runtime/core/runner.h"

#include "runtime/core/boards.h"
#include "runtime/core/error.h"
#include "runtime/core/simulator.h"
#include "runtime/core/stalls.h"

#include <algorithm>
#include <ranges>

namespace mppasim::core {
namespace {

/// How far fibers look ahead.
constexpr std::size_t window = 64;
/// After so many brief commands in a row, nobody looks ahead: waking a thread would take longer.
constexpr unsigned longBriefStreak = 32;
constexpr std::size_t mostGarbage = 2048;

thread_local bool isWorkerThread = false;
thread_local const Event* commandOnThisThread = nullptr;

/// Reports the exception that is being handled, and gives the command's status.
cl_int reportFailure(const Event& command) {
  return reportCurrentException("a command failed", &command.context().platform(),
                                &command.context());
}

/// Observers that look inside launches expect them in the order in which they are booked.
bool isWatchedClosely(const config::Settings& settings) {
  return settings.needsKernelsAsWritten() || settings.tune.shapes != 0 || !settings.trace.empty();
}

} // namespace

Runner::Runner(Scheduler& scheduler, const config::Settings& settings, exec::Workers& workers)
    : scheduler_(scheduler), admission_(scheduler.admission_), workers_(workers),
      mayLookAhead_(workers.threadCount() > 1 && !isWatchedClosely(settings)) {}

void Runner::recruit() {
  if (canLead() || findEarly() != nullptr)
    workers_.offer(job_, 1);
}

Runner::Garbage Runner::takeGarbage() {
  Garbage garbage;
  if (!garbage_.empty()) {
    garbage = std::move(garbage_.back());
    garbage_.pop_back();
  }
  return garbage;
}

void Runner::callBack(std::function<void()> callback) {
  if (!isWorkerThread)
    return callback();
  const bool wasIdle = callbacks_.isIdle();
  callbacks_.post(std::move(callback));
  if (wasIdle && !callbacks_.waitUntilIdle(patience_.left()))
    patience_.runOut();
}

const Event* Runner::callingCommand() { return commandOnThisThread; }

bool Runner::isOnWorker() { return isWorkerThread; }

bool Runner::isQuiet() const {
  return isInCallback() || callingCommand() != nullptr || (serving_ == 0 && callbacks_.isIdle());
}

void Runner::serve() noexcept {
  isWorkerThread = true;
  ++serving_;
  for (Lock lock(scheduler_.mutex_);;) {
    if (canLead())
      lead(lock);
    else if (Event* early = findEarly())
      performEarly(*early, lock);
    else
      break;
  }
  --serving_;
}

bool Runner::canLead() const {
  if (hasLeader_ || admission_.fifo().empty())
    return false;
  const Event& front = *admission_.fifo().front();
  return !front.hasBegun_ || front.stage_ == Stage::Performed;
}

void Runner::lead(Lock& lock) {
  Ref<Event> command = admission_.fifo().front();
  hasLeader_ = true;
  if (command->hasBegun_) {
    lock.unlock();
    return end(std::move(command), lock);
  }

  command->takeTimeOfDependencies();
  warnIfUnitsAreHeld(*command, setAside_);
  if (command->stage_ != Stage::Pending) { // It has started early.
    lock.unlock();
    begin(*command);
    lock.lock();
    command->hasBegun_ = true;
    hasLeader_ = false;
    return;
  }

  command->stage_ = Stage::Performing;
  command->hasBegun_ = true;
  if (looksAhead())
    footprintOf(*command);
  recruit();
  lock.unlock();
  begin(*command);
  if (command->work_.kind == Work::Kind::CallsHost)
    return performOnHostThread(std::move(command), lock);
  perform(*command);
  if (!command->isSetAside_)
    return end(std::move(command), lock);
  lock.lock();
  notePerformed(command);
}

bool Runner::looksAhead() const { return mayLookAhead_ && briefStreak_ < longBriefStreak; }

Event* Runner::findEarly() const {
  if (!looksAhead() || isCallingBack_)
    return nullptr;
  const auto holdsUp = [](const Event& dependency) {
    if (dependency.hasEnded())
      return dependency.hasFailed();
    return dependency.stage_ != Stage::Performed || !dependency.wentWell_ ||
           dependency.hasCallbacks_;
  };
  const auto ahead = admission_.fifo() | std::views::take(window);
  for (auto next = ahead.begin(); next != ahead.end(); ++next) {
    Event& command = **next;
    if (command.stage_ == Stage::Performing && !command.footprint_)
      return nullptr; // The leader may be destroying its work.
    if (next == ahead.begin() || command.stage_ != Stage::Pending || command.mustFail_ ||
        command.work_.kind != Work::Kind::Plain || command.findDependency(holdsUp) != nullptr)
      continue;
    const auto conflicts = [&](const Ref<Event>& earlier) {
      return earlier->stage_ != Stage::Performed &&
             footprintOf(*earlier).conflictsWith(footprintOf(command));
    };
    if (std::none_of(ahead.begin(), next, conflicts)) {
      footprintOf(command);
      return &command;
    }
  }
  return nullptr;
}

void Runner::performEarly(Event& command, Lock& lock) {
  command.stage_ = Stage::Performing;
  recruit();
  lock.unlock();
  perform(command);
  lock.lock();
  notePerformed(Ref(command));
}

void Runner::notePerformed(const Ref<Event>& command) {
  command->stage_ = Stage::Performed;
  if (std::erase(setAside_, command.get()) != 0)
    admission_.readmit(command);
}

void Runner::noteDuration(Clock::duration duration) {
  if (duration > 2 * exec::briefLaunch)
    briefStreak_ = 0;
  else if (duration != Clock::duration() && briefStreak_ < longBriefStreak)
    ++briefStreak_;
}

const Footprint& Runner::footprintOf(Event& command) {
  if (!command.footprint_) {
    const Work& work = command.work_;
    command.footprint_ = work.action ? work.action->footprint(work.uses) : Footprint();
    if (work.kind != Work::Kind::Plain)
      command.footprint_->addEverything();
  }
  return *command.footprint_;
}

void Runner::noteWaiting(Event& command, const exec::LongWait& wait) {
  const Lock lock(scheduler_.mutex_);
  if (!command.wait_)
    command.wait_ = std::make_unique<Event::Wait>(wait, Clock::now());
  command.wait_->what = wait;
  if (command.isSetAside_ || !command.hasBegun_)
    return;
  const std::vector<Event*> others = admission_.independentOfFront();
  const auto mayBeAwaited = [&](Event* other) {
    return other->stage_ == Stage::Pending &&
           footprintOf(*other).conflictsWith(footprintOf(command));
  };
  if (std::ranges::any_of(others, mayBeAwaited)) {
    setAside(command);
  } else if (!others.empty() && Clock::now() - command.wait_->since > patience_.left()) {
    patience_.runOut();
    setAside(command);
  }
}

void Runner::setAside(Event& command) {
  command.isSetAside_ = true;
  setAside_.push_back(&command);
  admission_.setFrontAside();
  hasLeader_ = false;
  scheduler_.noteDepartures();
  recruit();
}

void Runner::begin(Event& command) {
  if (command.mustFail_ || scheduler_.isAbandoned(command))
    return;
  command.status_ = CL_RUNNING;
  runCallbacks(command);
  try {
    if (command.work_.isOnBoard) {
      const std::scoped_lock booking(command.context().simulator().bookingMutex);
      command.startsAt_ = bringToBoard(command.queue_->device().board(), command.work_.uses,
                                       command.bookingFrom(command.readyAt_));
    }
  } catch (...) {
    command.failureToBegin_ = std::current_exception();
  }
}

void Runner::perform(Event& command) {
  if (command.mustFail_ || scheduler_.isAbandoned(command))
    return;
  const Work& work = command.work_;
  try {
    const Nanoseconds start = work.kind == Work::Kind::Plain ? 0 : command.startsAt_;
    const auto onWaiting = [this, &command](const exec::LongWait& wait) {
      noteWaiting(command, wait);
    };
    const Clock::time_point before = mayLookAhead_ ? Clock::now() : Clock::time_point();
    command.wentWell_ = !work.action || work.action->perform(command.bookingFrom(start), onWaiting);
    command.wasPerformed_ = true;
    if (mayLookAhead_ && work.action)
      command.hostTime_ = Clock::now() - before;
  } catch (...) {
    command.failure_ = std::current_exception();
  }
}

void Runner::performOnHostThread(Ref<Event> command, Lock& lock) {
  if (!hostFunctions_)
    hostFunctions_.emplace("mppasim-native");
  hostFunctions_->post([this, command] {
    commandOnThisThread = command.get();
    perform(*command);
    commandOnThisThread = nullptr;
    const Lock own(scheduler_.mutex_);
    notePerformed(command);
    recruit();
  });
  (void)hostFunctions_->waitUntilIdle(patience_.left());
  lock.lock();
  if (command->stage_ == Stage::Performed) {
    hasLeader_ = false;
    return;
  }
  hostFunctions_.reset();
  patience_.runOut();
  setAside(*command);
}

cl_int Runner::book(Event& command) const {
  try {
    for (const std::exception_ptr& failure : {command.failureToBegin_, command.failure_})
      if (failure)
        std::rethrow_exception(failure);
    if (!command.wasPerformed_)
      return scheduler_.isAbandoned(command) ? CL_OUT_OF_RESOURCES
                                             : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (command.work_.action) {
      const std::scoped_lock booking(command.context().simulator().bookingMutex);
      command.interval_ = command.work_.action->book(command.bookingFrom(command.startsAt_));
    }
    return CL_COMPLETE;
  } catch (...) {
    return scheduler_.isAbandoned(command) ? CL_OUT_OF_RESOURCES : reportFailure(command);
  }
}

void Runner::runCallbacks(Event& command) {
  if (!command.hasCallbacks_ || scheduler_.isAbandoned(command))
    return;
  if (std::function<void()> due = command.takeDueCallbacks())
    callBack(std::move(due));
}

void Runner::end(Ref<Event> command, Lock& lock) {
  cl_int status = book(*command);
  command->clock_.advanceTo(command->interval_.end);
  try {
    if (!scheduler_.isAbandoned(*command))
      scheduler_.observers_.notify(&results::Observer::commandEnded, command->describe(status));
  } catch (...) {
    status = reportFailure(*command);
  }
  // A host that sees the command end must find the memory of its released buffers free.
  Garbage rest{std::move(command)};
  Event& ended = *rest.command;
  ended.work_.uses = {};
  if (ended.work_.actionHoldsObjects)
    ended.work_.action = {};

  lock.lock();
  rest.work = std::move(ended.work_);
  rest.dependencies = {std::move(ended.waitList_), std::move(ended.predecessors_)};
  admission_.removeFront();
  scheduler_.end(ended, status);
  scheduler_.noteDepartures();
  noteDuration(ended.hostTime_);
  isCallingBack_ = ended.hasCallbacks_;
  if (const auto& fifo = admission_.fifo(); !isCallingBack_ && garbage_.size() < mostGarbage &&
                                            !fifo.empty() &&
                                            fifo.front()->queue() == ended.queue()) {
    garbage_.push_back(std::move(rest));
  } else {
    std::vector<Garbage> garbage = std::exchange(garbage_, {});
    lock.unlock(); // Dropping objects may run destructor callbacks too.
    runCallbacks(ended);
    garbage.clear();
    rest = {};
    lock.lock();
  }
  isCallingBack_ = hasLeader_ = false;
}

} // namespace mppasim::core
