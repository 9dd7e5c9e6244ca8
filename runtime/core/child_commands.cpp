#include "runtime/core/child_commands.h"

#include <algorithm>
#include <cstring>

namespace mppasim::core {

/// Commands that never started may wait for each other in circles or in very long chains.
ChildCommands::~ChildCommands() {
  for (const auto& [address, command] : waiting_)
    for (ChildCommand* link = address; link != nullptr; link = link->parent.get())
      link->dependants.clear();
}

std::uint64_t ChildCommands::makeEvent(Pointer command) {
  events_.emplace(++lastEvent_, LiveEvent{std::move(command)});
  return lastEvent_;
}

ChildCommands::Pointer ChildCommands::find(std::uint64_t event) const {
  const auto live = events_.find(event);
  return live == events_.end() ? nullptr : live->second.command;
}

void ChildCommands::retain(std::uint64_t event) {
  if (const auto live = events_.find(event); live != events_.end())
    ++live->second.references;
}

void ChildCommands::release(std::uint64_t event) {
  if (const auto live = events_.find(event);
      live != events_.end() && --live->second.references == 0)
    events_.erase(live);
}

void ChildCommands::profile(ChildCommand& command, std::byte* times) {
  if (!command.isComplete()) {
    command.profiles.push_back(times);
    return;
  }
  const std::array values{command.interval.length(),
                          command.complete.time() - command.interval.start};
  std::memcpy(times, values.data(), sizeof values);
}

void ChildCommands::submit(const Pointer& command, Nanoseconds ready,
                           std::span<const Pointer> waitList) {
  command->ready.advanceTo(ready);
  for (const Pointer& other : waitList) {
    if (other->isComplete()) {
      command->ready.follow(other->complete);
      command->hasFailed |= other->hasFailed;
    } else {
      other->dependants.push_back(command);
      ++command->awaited;
    }
  }
  if (command->awaited == 0)
    makeStartable(command);
  else
    waiting_.emplace(command.get(), command);
}

void ChildCommands::makeStartable(const Pointer& command) {
  const int rank = prefersDepth_ ? -static_cast<int>(command->depth) : 0;
  startable_.emplace(std::pair(rank, command->ready.time()), command);
}

ChildCommands::Pointer ChildCommands::takeNext() {
  return startable_.empty() ? nullptr : startable_.extract(startable_.begin()).mapped();
}

void ChildCommands::end(const Pointer& command, model::Interval interval) {
  command->interval = interval;
  command->complete.learnOf(command->ready);
  command->complete.advanceTo(interval.end);
  for (Pointer done = command; done && --done->unfinished == 0;
       done = std::exchange(done->parent, nullptr)) {
    for (std::byte* times : std::exchange(done->profiles, {}))
      profile(*done, times);
    for (const Pointer& dependant : std::exchange(done->dependants, {})) {
      dependant->ready.follow(done->complete);
      dependant->hasFailed |= done->hasFailed;
      if (--dependant->awaited == 0) {
        waiting_.erase(dependant.get());
        makeStartable(dependant);
      }
    }
    if (done->parent) {
      done->parent->complete.follow(done->complete);
      done->parent->hasFailed |= done->hasFailed;
    }
  }
}

} // namespace mppasim::core
