// Each of the runtime's clocks has a past, the set of the commands that happen before it. A command
// is named by a lane and its number there, and a set holds ranges of numbers, so it is like a
// vector clock with an entry for each lane. A queue's commands stay on one lane. A new queue takes
// over a lane that is wholly in its past, as race detectors reuse the slots of threads that were
// joined. Sets thus grow with the number of queues that are busy at once, not with all that were
// ever made.
#include "device_sim/check/command_order.h"

#include <algorithm>

namespace mppasim::check {

void CommandOrder::order(results::ClockId earlier, results::ClockId later) {
  const std::scoped_lock lock(mutex_);
  const Past& from = pasts_[earlier];
  Past& to = pasts_[later];
  to.guaranteed.add(from.guaranteed);
  to.polled.add(from.polled);
}

void CommandOrder::poll(results::ClockId event, results::ClockId host) {
  const std::scoped_lock lock(mutex_);
  const Past& from = pasts_[event];
  CommandSet& to = pasts_[host].polled;
  to.add(from.guaranteed);
  to.add(from.polled);
}

void CommandOrder::forget(results::ClockId clock) {
  const std::scoped_lock lock(mutex_);
  pasts_.erase(clock);
}

void CommandOrder::flush(results::QueuePosition upTo) {
  const std::scoped_lock lock(mutex_);
  flushedUpTo_[upTo.queue] = std::max(flushedUpTo_[upTo.queue], upTo.number);
}

bool CommandOrder::isFlushed(results::QueuePosition command) {
  return command.number <= flushedUpTo_[command.queue];
}

CommandId CommandOrder::nextId(std::uint64_t queue, const Past& past) {
  std::uint64_t& lane = laneOfQueue_[queue];
  for (const CommandSet* known : {&past.guaranteed, &past.polled})
    for (const CommandSet::Range& range : known->ranges())
      if (lane == 0 && range.last.number == lanes_[range.last.lane].length)
        laneOfQueue_.erase(lanes_[lane = range.last.lane].queue);
  if (lane == 0) {
    lane = lanes_.size();
    lanes_.emplace_back();
  }
  lanes_[lane].queue = queue;
  return {lane, ++lanes_[lane].length};
}

Past CommandOrder::passLaunch(results::ClockId clock, CommandId launch) {
  const std::scoped_lock lock(mutex_);
  Past& past = pasts_[clock];
  past.guaranteed.add(launch);
  return past;
}

std::pair<CommandId, Past> CommandOrder::passCommand(const results::EndedCommand& command) {
  const std::scoped_lock lock(mutex_);
  Past& past = pasts_[command.clock];
  const CommandId id = nextId(command.position.queue, past);
  past.guaranteed.add(id);
  for (const results::EndedCommand::Awaited& awaited : command.waitsFor)
    if (awaited.position.queue != command.position.queue && !isFlushed(awaited.position))
      unflushed_.push_back({id, {command.position, awaited.position}});
  return {id, past};
}

std::vector<UnflushedWait> CommandOrder::takeUnflushedWaits(results::ClockId clock) {
  const std::scoped_lock lock(mutex_);
  std::vector<UnflushedWait> due;
  std::erase_if(unflushed_, [&](const auto& entry) {
    const auto& [waiter, wait] = entry;
    if (isFlushed(wait.awaited))
      return true;
    const bool isDue = pasts_[clock].guaranteed.contains(waiter);
    if (isDue)
      due.push_back(wait);
    return isDue;
  });
  return due;
}

} // namespace mppasim::check
