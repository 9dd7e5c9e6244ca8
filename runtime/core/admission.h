// The order in which commands are booked and end.
#pragma once

#include "runtime/core/event.h"

#include <deque>
#include <random>

namespace mppasim::core {

/// The commands of all queues go through one FIFO. A command is *admitted* to it once everything
/// that it waits for has been admitted, and a user event counts as admitted once it is set. So
/// whatever reaches the front can run at once, and the order depends on the order of the host's
/// calls alone, never on how fast a thread was. The scheduler's lock guards it.
class Admission {
public:
  /// With a seed, commands are gathered until `releaseGathered`, and admitted in a random order.
  explicit Admission(std::optional<std::uint32_t> shuffleSeed);

  [[nodiscard]] const std::deque<Ref<Event>>& fifo() const { return fifo_; }
  /// How many commands have left the FIFO.
  [[nodiscard]] std::uint64_t departures() const { return departures_; }
  [[nodiscard]] std::size_t gatheredCount() const { return gathered_.size(); }

  void submit(const Ref<Event>& command);
  void releaseGathered();
  /// Lets in what a user event held back.
  void release(Event& userEvent);
  void removeFront();

  /// The commands in the FIFO that don't wait for its front, however indirectly.
  [[nodiscard]] std::vector<Event*> independentOfFront() const;
  /// Takes the front out, with all that waits for it. It holds those back as a user event would.
  void setFrontAside();
  /// Ends the above.
  void readmit(const Ref<Event>& command);

private:
  using Freed = std::multimap<std::uint64_t, Ref<Event>>; ///< By rank.

  /// Makes it wait for those of its dependencies that aren't admitted. Gives whether there are any.
  static bool holdBack(const Ref<Event>& command);
  static void letGo(Event& holder, Freed& freed);
  void admit(Ref<Event> command);
  void admitAll(Freed freed);

  std::deque<Ref<Event>> fifo_;
  std::uint64_t departures_ = 0;
  std::optional<std::mt19937_64> ranks_;
  Events gathered_;
};

} // namespace mppasim::core
