#include "runtime/core/stalls.h"

#include "runtime/core/error.h"

#include <fmt/format.h>

namespace mppasim::core {
namespace {

/// The middle of a longer chain is left out.
constexpr std::size_t mostLinks = 6;

std::string placeOfLoop(const exec::LongWait& wait) {
  return wait.loop.file.empty() ? fmt::format("line {}", wait.loop.line)
                                : fmt::format("{}:{}", wait.loop.file, wait.loop.line);
}

/// Empty if the event isn't stuck by itself.
std::string obstacleOf(const Event& event) {
  if (event.queue() == nullptr)
    return "which nobody has set";
  if (const exec::LongWait* wait = event.longWait())
    return fmt::format("which polls memory in the loop at {}, on {} compute unit{}; it can't be "
                       "helped by a command that follows it, or by a work-group that has no unit",
                       placeOfLoop(*wait), wait->units, wait->units == 1 ? "" : "s");
  return event.isInHostFunction() ? "whose function hasn't returned" : "";
}

} // namespace

std::string describeStall(const Event& awaited, const Event* front) {
  std::vector<const Event*> chain{&awaited};
  const auto isUnfinished = [](const Event& event) { return !event.hasEnded(); };
  while (obstacleOf(*chain.back()).empty()) {
    // Whatever is at the front is running, and may well end.
    const Event* next =
        chain.back() == front ? nullptr : chain.back()->findDependency(isUnfinished);
    if (next == nullptr)
      return {};
    chain.push_back(next);
  }
  std::string text = "  the host waits for " + awaited.name();
  for (std::size_t link = 1; link < chain.size(); ++link) {
    if (link + 1 < mostLinks || link + 1 == chain.size())
      text += ",\n  which waits for " + chain[link]->name();
    else if (link + 1 == mostLinks)
      text += fmt::format(",\n  which waits for a chain of {} more", chain.size() - mostLinks);
  }
  return text + ",\n  " + obstacleOf(*chain.back());
}

void warnIfUnitsAreHeld(const Event& launch, std::span<Event* const> waiting) {
  const Device& device = launch.queue()->device();
  std::size_t held = 0;
  const Event* holder = nullptr;
  for (const Event* other : waiting) {
    if (other->longWait() != nullptr && &other->queue()->device() == &device) {
      held += other->longWait()->units;
      holder = other;
    }
  }
  if (holder != nullptr && held >= device.units().size() && launch.isLaunch())
    printNoteOnce(fmt::format(
        "kernel '{}' starts while kernel '{}' polls memory at {} and no compute unit is free; on "
        "the chip it would have to wait, and for ever if it is what the other waits for",
        launch.kernelName(), holder->kernelName(), placeOfLoop(*holder->longWait())));
}

} // namespace mppasim::core
