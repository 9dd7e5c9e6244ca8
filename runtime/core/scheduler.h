// Runs the commands of all queues, and keeps the host's simulated clock.
#pragma once

#include "runtime/core/event.h"

#include <condition_variable>
#include <deque>
#include <span>

namespace mppasim::core {

/// scheduler.cpp explains the order in which commands run, and how they get their times.
class Scheduler {
public:
  /// How a command relates to the others of an out-of-order queue.
  struct Ordering {
    bool followsEarlier = false;
    bool precedesLater = false;
  };

  explicit Scheduler(const results::Observers& observers) : observers_(observers) {}

  Ref<Event> enqueue(Queue& queue, cl_command_type type, Events waitList, Work work,
                     Ordering ordering);
  /// False if the event was set before.
  bool setUserEvent(Event& event, cl_int status);

  /// Throws on the worker thread, where a callback that waited would wait for itself.
  static void requireMayWait();
  /// Commands are submitted as soon as they can be, so only the observers care.
  void flush(const Queue& queue);
  /// These two flush the queues concerned.
  void wait(std::span<const Ref<Event>> events);
  void finish(Queue& queue);
  /// The event's status. The host has then seen it, so its clock may advance.
  cl_int poll(const Event& event);
  /// Calls `callback` once the event's status is `trigger` or beyond, which may be at once.
  void addCallback(Event& event, cl_int trigger, Event::Callback callback);
  /// Lets all admitted commands end, unseen by the host's clock.
  void drain();

  /// For a process that is exiting: the commands so far fail without running or calling back.
  /// Takes no lock.
  void abandonCommands() { firstWanted_ = nextSequence_.load(); }
  /// Whether no other thread is running a command or its callbacks. Takes no lock.
  [[nodiscard]] bool isQuiet() const;

private:
  using Lock = std::unique_lock<std::mutex>;

  /// What a command that has run leaves to be destroyed.
  struct Garbage {
    Ref<Event> command;
    Work work;
  };

  /// The simulated time on the calling thread.
  [[nodiscard]] Nanoseconds now() const;
  /// Sets the clock of an event that the host makes happen now, and gives that time.
  Nanoseconds startFromHost(Clock& clock) const;
  /// A callback is telling the host of the status. Gives the time when the event reached it.
  Nanoseconds learnOf(const Event& event, cl_int status);

  static void placeInQueue(Event& command, Ordering ordering);
  void admit(Ref<Event> command);
  void admitHeldBack(Event& userEvent);
  void limitBacklog(Lock& lock);

  void waitFor(Event& event);

  void startWorker();
  [[noreturn]] void work();
  Ref<Event> takeNext(Garbage previous);
  /// Gives what is left of its work.
  Work run(Event& command);
  [[nodiscard]] cl_int execute(Event& command) const;
  void end(Event& event, cl_int status);
  [[nodiscard]] bool isAbandoned(const Event& command) const {
    return command.sequence_ < firstWanted_;
  }

  const results::Observers& observers_;
  std::mutex mutex_;
  std::condition_variable hasWork_;
  std::condition_variable progressed_;
  std::deque<Ref<Event>> fifo_; ///< The running command is still at its front.
  std::vector<Garbage> garbage_;
  std::uint64_t commandsRun_ = 0;
  std::uint64_t queueCount_ = 0;
  Clock hostClock_{observers_};
  Nanoseconds latestCallback_ = 0;
  bool hasWorker_ = false;
  std::atomic<bool> isWorking_ = false;
  std::atomic<std::uint64_t> nextSequence_ = 0;
  std::atomic<std::uint64_t> firstWanted_ = 0;
};

} // namespace mppasim::core
