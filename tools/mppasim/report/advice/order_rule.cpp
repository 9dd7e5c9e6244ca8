#include "tools/mppasim/report/advice/rules.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/format.h>

#include <algorithm>

namespace mppasim::tools {
namespace {

using trace::Command;

/// The advice must be worth this part of all commands' time.
constexpr Nanoseconds leastPartOfCommands = 10;

/// When the parts of each allocation were last used.
class Hazards {
public:
  /// When the last command that conflicts with `use` ends.
  [[nodiscard]] Nanoseconds clearAt(const trace::MemoryUse& use) {
    Nanoseconds clear = 0;
    for (const Past& past : past_[use.allocation])
      if ((use.writes || past.writes) && use.origin < past.limit &&
          past.origin < use.origin + use.size)
        clear = std::max(clear, past.end);
    return clear;
  }

  void add(const trace::MemoryUse& use, Nanoseconds end) {
    std::vector<Past>& list = past_[use.allocation];
    list.push_back({use.origin, use.origin + use.size, use.writes, end});
    if (list.size() <= remembered)
      return;
    list[1] = {std::min(list[0].origin, list[1].origin), std::max(list[0].limit, list[1].limit),
               list[0].writes || list[1].writes, std::max(list[0].end, list[1].end)};
    list.erase(list.begin());
  }

private:
  /// Older uses are merged, which can only add conflicts.
  static constexpr std::size_t remembered = 32;

  struct Past {
    Bytes origin;
    Bytes limit;
    bool writes;
    Nanoseconds end;
  };
  std::map<std::uint64_t, std::vector<Past>> past_;
};

/// The commands that a program put in one queue without waiting in between, run again as an
/// out-of-order queue would with only the events that their use of memory needs.
class Batch {
public:
  explicit Batch(Nanoseconds queued) : queued_(queued) {}

  [[nodiscard]] Nanoseconds queued() const { return queued_; }

  /// Gives how much of the command now runs beside earlier ones.
  Nanoseconds add(const Command& command) {
    // A command whose uses are unknown, such as a barrier, keeps its place.
    const bool keepsItsPlace = command.uses.empty() && command.kernel == 0;
    Nanoseconds start = keepsItsPlace ? end_ : barrier_;
    for (const trace::Id other : command.waitsFor)
      if (const auto known = ends_.find(other); known != ends_.end())
        start = std::max(start, known->second);
    for (const trace::MemoryUse& use : command.uses)
      start = std::max(start, hazards_.clearAt(use));

    const std::span<Nanoseconds> resources = resourcesOf(command);
    if (!resources.empty())
      start = std::max(start, resources.back());
    const Nanoseconds end = start + command.interval.length();
    std::ranges::fill(resources, end);

    for (const trace::MemoryUse& use : command.uses)
      hazards_.add(use, end);
    ends_[command.id] = end;
    if (keepsItsPlace)
      barrier_ = end;
    const Nanoseconds overlap = std::min(end, end_) - start;
    end_ = std::max(end_, end);
    return overlap;
  }

private:
  /// The times from which they are free, the latest last.
  std::span<Nanoseconds> resourcesOf(const Command& command) {
    if (command.kernel == 0)
      return {&moverFreeAt_[command.link ? 1 + static_cast<unsigned>(*command.link) : 0], 1};
    unitsFreeAt_.resize(command.unitsOffered);
    std::ranges::sort(unitsFreeAt_);
    return std::span(unitsFreeAt_).first(std::min(command.unitsUsed, command.unitsOffered));
  }

  Nanoseconds queued_;
  std::vector<Nanoseconds> unitsFreeAt_;
  std::array<Nanoseconds, 3> moverFreeAt_{}; ///< The DDR, and each way of the host link.
  Hazards hazards_;
  std::map<trace::Id, Nanoseconds> ends_;
  Nanoseconds barrier_ = 0;
  Nanoseconds end_ = 0;
};

/// Enough of a command to name it.
struct Named {
  trace::Id kernel = 0;
  std::string type;

  [[nodiscard]] std::string text(const trace::TraceFile& trace) const {
    return kernel != 0 ? fmt::format("kernel '{}'", trace.kernel(kernel).name) : "a " + type;
  }
};

} // namespace

std::optional<Advice> adviseOnOrder(const trace::TraceFile& trace) {
  struct Queue {
    Batch batch;
    Named latest;
  };
  std::map<trace::Id, Queue> queues;
  Nanoseconds busy = 0;
  Nanoseconds saved = 0;
  std::uint64_t held = 0;
  Nanoseconds longest = 0;
  Named waiter;
  Named holder;

  trace.forEachCommand([&](const Command& command) {
    busy += command.interval.length();
    if (!command.isInOrder)
      return;
    auto place = queues.find(command.queue);
    if (place == queues.end() || place->second.batch.queued() != command.queued)
      place = queues.insert_or_assign(command.queue, Queue{Batch(command.queued)}).first;
    Queue& queue = place->second;
    const Nanoseconds overlap = queue.batch.add(command);
    saved += overlap;
    held += overlap != 0 ? 1 : 0;
    if (overlap > longest) {
      longest = overlap;
      waiter = {command.kernel, command.type};
      holder = queue.latest;
    }
    queue.latest = {command.kernel, command.type};
  });
  if (saved <= busy / leastPartOfCommands)
    return std::nullopt;

  const trace::Id kernel = waiter.kernel != 0 ? waiter.kernel : holder.kernel;
  return Advice{
      .kind = "in-order",
      .kernel = kernel,
      .place = kernel != 0 ? trace.kernel(kernel).place : trace::SourceLocation{},
      .title = "An in-order queue holds back independent commands",
      .evidence = fmt::format("{} could run beside earlier ones: neither writes what the other "
                              "uses, and the units or the host link are free. Above all, {} waits "
                              "behind {} and could overlap for {}.",
                              counted(held, "command", "commands"), waiter.text(trace),
                              holder.text(trace), timeText(longest)),
      .cure = "Create the queue with CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, and give events only "
              "to the commands that depend on each other.",
      .atStake = saved,
      .basis = Basis::Replay};
}

} // namespace mppasim::tools
