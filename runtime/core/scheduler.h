// The host's side of the commands of all queues: enqueueing, waiting and its simulated clock.
#pragma once

#include "runtime/core/runner.h"

#include <condition_variable>
#include <set>
#include <span>

namespace mppasim::core {

/// scheduler.cpp explains how commands get their times.
class Scheduler {
public:
  /// How a command relates to the others of an out-of-order queue.
  struct Ordering {
    bool followsEarlier = false;
    bool precedesLater = false;
  };

  Scheduler(const config::Settings& settings, const results::Observers& observers,
            exec::Workers& workers);

  Ref<Event> enqueue(Queue& queue, cl_command_type type, Events waitList, Work work,
                     Ordering ordering);
  /// False if the event was set before.
  bool setUserEvent(Event& event, cl_int status);

  /// Throws in a callback, and in a native kernel that would wait for its own queue.
  void requireMayWait(const Queue* queue) const;
  /// Unless they are shuffled, commands are submitted as soon as they can be anyway.
  void flush(const Queue& queue);
  /// These two flush the queues concerned.
  void wait(std::span<const Ref<Event>> events);
  void finish(Queue& queue);
  /// The event's status. The host has then seen it, so its clock may advance.
  cl_int poll(const Event& event);
  /// The time on the host's simulated clock.
  Nanoseconds hostTime();
  /// Calls `callback` once the event's status is `trigger` or beyond, which may be at once.
  void addCallback(Event& event, cl_int trigger, Event::Callback callback);
  /// Calls another of the program's callbacks, in such a way that it can't hold commands up.
  void callBack(std::function<void()> callback) { runner_.callBack(std::move(callback)); }
  /// Lets all admitted commands end, unseen by the host's clock.
  void drain();

  /// For a process that is exiting: the commands so far fail without running or calling back.
  /// Takes no lock.
  void abandonCommands() { firstWanted_ = nextSequence_.load(); }
  /// Whether no other thread is running a command or its callbacks. Takes no lock.
  [[nodiscard]] bool isQuiet() const { return runner_.isQuiet(); }

private:
  friend class Runner;

  using Lock = std::unique_lock<std::mutex>;

  /// The simulated time on the calling thread.
  [[nodiscard]] Nanoseconds now() const;
  /// Sets the clock of an event that the host makes happen now, and gives that time.
  Nanoseconds startFromHost(Clock& clock) const;
  /// A callback is telling the host of the status. Gives the time when the event reached it.
  Nanoseconds learnOf(const Event& event, cl_int status);

  static void placeInQueue(Event& command, Ordering ordering);
  void limitBacklog(Lock& lock);
  void releaseGathered();
  void releaseGatheredSoon();

  void waitFor(Event& event);
  /// It ends early once none has left for a second, if it `givesUp` or the front polls memory.
  void awaitDepartures(Lock& lock, std::size_t count, bool givesUp);
  /// False on a thread that the commands may be waiting for.
  [[nodiscard]] bool mayAwaitBacklog() const;

  void end(Event& event, cl_int status);
  /// Wakes the threads that wait for the FIFO to shorten, if it has enough.
  void noteDepartures();
  [[nodiscard]] bool isAbandoned(const Event& command) const {
    return command.sequence_ < firstWanted_;
  }

  const results::Observers& observers_;
  std::mutex mutex_;
  std::condition_variable progressed_;
  Admission admission_;
  Runner runner_;
  std::multiset<std::uint64_t> awaitedDepartures_;
  CallThread timer_{"mppasim-timer"};
  Patience shufflePatience_;
  std::uint64_t queueCount_ = 0;
  Clock hostClock_{observers_};
  Nanoseconds latestCallback_ = 0;
  std::atomic<std::uint64_t> nextSequence_ = 0;
  std::atomic<std::uint64_t> firstWanted_ = 0;
};

} // namespace mppasim::core
