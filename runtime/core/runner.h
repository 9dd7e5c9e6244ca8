// Runs the admitted commands on the host's threads.
#pragma once

#include "runtime/core/admission.h"
#include "runtime/core/call_thread.h"
#include "runtime/core/patience.h"

namespace mppasim::core {

class Scheduler;

/// runner.cpp explains what runs side by side. The scheduler's lock guards it, unless a function
/// says otherwise.
class Runner {
public:
  Runner(Scheduler& scheduler, const config::Settings& settings, exec::Workers& workers);

  /// Call it when commands have been admitted.
  void recruit();

  /// What a command that has ended leaves to be destroyed.
  struct Garbage {
    Ref<Event> command;
    Work work;
    std::array<Events, 2> dependencies; ///< Left in the command, they would form chains.
  };
  Garbage takeGarbage();

  // These need no lock.

  /// Calls one of the program's callbacks, on the callbacks' thread unless the caller is one of the
  /// program's own. It may return before the callback does.
  void callBack(std::function<void()> callback);
  [[nodiscard]] bool isInCallback() const { return callbacks_.isCurrent(); }
  /// The command whose function of the program's the caller runs in, if any.
  [[nodiscard]] static const Event* callingCommand();
  [[nodiscard]] static bool isOnWorker();
  /// Whether no command is running, and no callback but the caller's.
  [[nodiscard]] bool isQuiet() const;

private:
  using Lock = std::unique_lock<std::mutex>;
  using Stage = Event::Stage;
  using Clock = std::chrono::steady_clock;

  void serve() noexcept;
  [[nodiscard]] bool canLead() const;
  void lead(Lock& lock);
  [[nodiscard]] bool looksAhead() const;
  [[nodiscard]] Event* findEarly() const;
  void performEarly(Event& command, Lock& lock);
  void notePerformed(const Ref<Event>& command);
  void noteDuration(Clock::duration duration);
  static const Footprint& footprintOf(Event& command);

  void noteWaiting(Event& command, const exec::LongWait& wait);
  void setAside(Event& command);

  // The lock must not be held for these.
  void begin(Event& command);
  void perform(Event& command);
  [[nodiscard]] cl_int book(Event& command) const;
  void runCallbacks(Event& command);
  // These two take it.
  void performOnHostThread(Ref<Event> command, Lock& lock);
  void end(Ref<Event> command, Lock& lock);

  Scheduler& scheduler_;
  Admission& admission_;
  exec::Workers& workers_;
  exec::Workers::Job job_{[this] { serve(); }};
  bool mayLookAhead_;
  unsigned briefStreak_ = 0;
  bool hasLeader_ = false;
  bool isCallingBack_ = false;
  std::atomic<unsigned> serving_ = 0;
  std::vector<Event*> setAside_; ///< Those that still run.
  std::vector<Garbage> garbage_;
  Patience patience_;
  CallThread callbacks_{"mppasim-calls"};
  std::optional<CallThread> hostFunctions_;
};

} // namespace mppasim::core
