// What a command does, in two steps: its effect on memory, and then its cost in simulated time.
#pragma once

#include "device_sim/exec/executor.h"
#include "runtime/core/booking.h"
#include "runtime/core/footprint.h"
#include "runtime/core/memory_use.h"

namespace mppasim::core {

/// From a command's start until it is complete.
struct CommandTimes : model::Interval {
  CommandTimes(model::Interval whole = {}, Nanoseconds afterOwnEnd = 0)
      : Interval(whole), afterOwnEnd(afterOwnEnd) {}

  Nanoseconds afterOwnEnd; ///< The last part, in which only a kernel's children run.
};

/// Both steps fail by throwing.
class Action {
public:
  virtual ~Action() = default;

  /// Other commands may be performed meanwhile. `booking.ready` is known only to work that doesn't
  /// start early. Gives false if `book` is going to fail.
  virtual bool perform(const Booking& booking, const exec::WaitHandler& onWaiting) = 0;
  /// Commands are booked one at a time, in an order that repeats.
  virtual CommandTimes book(const Booking& booking) = 0;
  /// Of `perform`.
  [[nodiscard]] virtual Footprint footprint(const MemoryUses& uses) const = 0;
  /// Empty unless it is a launch.
  [[nodiscard]] virtual std::string_view kernelName() const { return {}; }
};

/// The default only waits.
struct Work {
  enum class Kind : std::uint8_t {
    Plain,
    BooksAsItRuns, ///< So it can't start early.
    CallsHost      ///< It runs a function of the program's, which may do anything.
  };

  std::unique_ptr<Action> action;
  MemoryUses uses;
  Kind kind = Kind::Plain;
  bool actionHoldsObjects = true; ///< If not, it may be destroyed a little later.
  bool keepsCost = false;         ///< The host gets its event, and may ask.
  bool isOnBoard = false;         ///< It starts only when its board has the memory that it uses.
};

/// The program's own memory that a command reads or writes, besides memory objects.
using HostUses = std::array<results::BoxUse, 2>;

/// Work that is done by `perform()`, and costs what `book(booking)` gives.
template <typename Perform, typename Book>
Work plainWork(MemoryUses uses, Perform perform, Book book, const HostUses& hostUses = {}) {
  class Plain final : public Action {
  public:
    Plain(Perform perform, Book book, const HostUses& hostUses)
        : perform_(std::move(perform)), book_(std::move(book)), hostUses_(hostUses) {}

    bool perform(const Booking&, const exec::WaitHandler&) override {
      perform_();
      return true;
    }
    CommandTimes book(const Booking& booking) override { return book_(booking); }
    [[nodiscard]] Footprint footprint(const MemoryUses& uses) const override {
      Footprint all;
      for (const MemoryUse& use : uses)
        all.add(use);
      for (const results::BoxUse& use : hostUses_)
        all.add(use);
      return all;
    }

  private:
    Perform perform_;
    Book book_;
    HostUses hostUses_;
  };
  return {std::make_unique<Plain>(std::move(perform), std::move(book), hostUses), std::move(uses)};
}

/// The model has no times for what the host does.
inline CommandTimes takesNoTime(const Booking& booking) {
  return model::Interval{booking.ready, booking.ready};
}

/// Work that calls one of the program's functions.
Work hostCallWork(MemoryUses uses, auto call) {
  Work work = plainWork(std::move(uses), std::move(call), takesNoTime);
  work.kind = Work::Kind::CallsHost;
  return work;
}

} // namespace mppasim::core
