#include "device_sim/check/checker.h"

#include "device_sim/check/host_commands.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace mppasim::check {
namespace {

using PastCommand = Allocation::PastCommand;

/// An allocation remembers this many commands that nothing has superseded, if they are small.
constexpr std::size_t mostPastCommands = 256;
constexpr Bytes weightThatIsAlwaysKept = 1 << 20;

std::string nameOfCommand(const Command& command) {
  return command.kernel.empty() ? command.function : fmt::format("kernel '{}'", command.kernel);
}

std::string placeOfCommand(const Command& command) {
  if (command.position.queue == 0)
    return "the child " + nameOfCommand(command);
  return fmt::format("{} (command {} of queue {})", nameOfCommand(command), command.position.number,
                     command.position.queue);
}

/// Why nothing orders two commands, and the cure besides an event.
struct MissingWait {
  std::string_view cause;
  std::string_view reason;
  std::string_view otherCure;
};

MissingWait missingWait(results::QueuePosition first, results::QueuePosition second) {
  if (first.queue == 0)
    return {"child-kernels", "a queue on the device is out of order", ""};
  if (first.queue == second.queue)
    return {"out-of-order-queue", "the queue is out of order",
            ", or have a barrier or clFinish between them"};
  return {"two-queues", "queues don't wait for each other",
          ", or finish the first queue between them"};
}

struct RaceSide {
  const Command* command;
  const Touch* touch;
};

/// The sides are put in the order of enqueueing, so it doesn't matter which ran first.
results::Finding describeCommandRace(RaceSide first, RaceSide second, ByteRange bytes,
                                     Bytes allocationSize) {
  if (first.command->sequence > second.command->sequence)
    std::swap(first, second);
  const RaceSide& shown = second.command->kernel.empty() ? first : second;
  const std::string& name = shown.touch->variable;
  const MissingWait wait = missingWait(first.command->position, second.command->position);

  results::Finding finding{results::FindingKind::CommandRace, shown.command->kernel};
  finding.setSource(shown.touch->source);
  finding.cause = wait.cause;
  finding.variable = variableIn(name);
  finding.message = fmt::format("{} {} {} of {}, which {} {}, and neither waits for the other",
                                placeOfCommand(*second.command), verbFor(second.touch->kind),
                                describeBytes(bytes),
                                name.empty() ? fmt::format("an object of {} bytes", allocationSize)
                                             : "the memory behind " + name,
                                placeOfCommand(*first.command), verbFor(first.touch->kind));
  if (&shown == &second && !first.command->kernel.empty())
    finding.remarks.push_back(
        {first.touch->source, fmt::format("{} {} them here, as {}", nameOfCommand(*first.command),
                                          verbFor(first.touch->kind), first.touch->variable)});
  const bool shareName = nameOfCommand(*first.command) == nameOfCommand(*second.command);
  const auto tell = shareName ? placeOfCommand : nameOfCommand;
  finding.remarks.push_back(
      {{},
       fmt::format("{}: put the event of {} in the wait list of {}{}", wait.reason,
                   tell(*first.command), tell(*second.command), wait.otherCure)});
  return finding;
}

/// Turns a race into the note for two commands that only a query of an event's status orders.
void softenForPolling(results::Finding& race) {
  race.severity = results::Severity::Note;
  race.cause = "polled-status";
  race.remarks.push_back(
      {{},
       "the host saw the first one complete in clGetEventInfo, but OpenCL doesn't count that as "
       "synchronisation; clWaitForEvents on the same event does"});
}

/// Whatever would race with `old` would then race with the later command too.
bool supersedes(const std::vector<Touch>& later, const PastCommand& old) {
  return std::ranges::all_of(old.touches, [&](const Touch& touch) {
    return std::ranges::any_of(later, [&](const Touch& other) {
      return covers(other.kind, touch.kind) && other.bytes.includes(touch.bytes);
    });
  });
}

/// One finding does for two commands and an allocation, since one wait mends all their races.
std::optional<results::Finding> firstRaceOf(const PastCommand& past, const PastCommand& now,
                                            Bytes allocationSize) {
  for (const Touch& theirs : past.touches)
    for (const Touch& ours : now.touches)
      if (conflict(theirs.kind, ours.kind))
        if (const std::optional<ByteRange> bytes = ours.bytes.firstInCommon(theirs.bytes))
          return describeCommandRace({&past.command, &theirs}, {&now.command, &ours}, *bytes,
                                     allocationSize);
  return std::nullopt;
}

void forgetOldest(std::deque<PastCommand>& history, Bytes allocationSize) {
  const Bytes mostWeight = std::max(allocationSize / 4, weightThatIsAlwaysKept);
  Bytes weight = 0;
  auto oldest = history.rbegin();
  for (std::size_t kept = 0;
       oldest != history.rend() && kept < mostPastCommands && weight <= mostWeight;
       ++oldest, ++kept)
    for (const Touch& touch : oldest->touches)
      weight += touch.bytes.weight();
  history.erase(history.begin(), oldest.base());
}

} // namespace

std::string describeBytes(ByteRange range) {
  return fmt::format("{} byte{} at offset {}", range.size, range.size == 1 ? "" : "s",
                     range.offset);
}

std::string variableIn(std::string_view name) {
  return std::string(name.starts_with('\'') ? name.substr(1, name.find('\'', 1) - 1) : "");
}

const MappedBytes* Allocation::mappingAgainst(const ByteSet& bytes, AccessKind kind) const {
  const auto found = std::ranges::find_if(mappings, [&](const MappedBytes& mapping) {
    return (mapping.isForWriting || writes(kind)) && mapping.bytes.firstInCommon(bytes);
  });
  return found == mappings.end() ? nullptr : &*found;
}

std::shared_ptr<Allocation> Checker::allocation(std::uint64_t id, Bytes size, bool isDefined) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Allocation>& known = allocations_[id];
  if (!known)
    known = std::make_shared<Allocation>(size, isDefined);
  return known;
}

void Checker::freed(std::uint64_t allocation) {
  const std::scoped_lock lock(mutex_);
  allocations_.erase(allocation);
}

void Checker::awaited(results::ClockId clock) {
  for (const auto& [waiter, awaited] : order_.takeUnflushedWaits(clock))
    report({.kind = results::FindingKind::ApiMisuse,
            .message =
                fmt::format("the host waits for command {0} of queue {1}, which waits for command "
                            "{2} of queue {3}, but queue {3} hasn't been flushed; a device may "
                            "never start that command, so call clFlush on queue {3} first",
                            waiter.number, waiter.queue, awaited.number, awaited.queue),
            .cause = "unflushed-queue",
            .severity = results::Severity::Note});
}

void Checker::add(Touches& touches, const std::shared_ptr<Allocation>& allocation, Touch touch) {
  auto known = std::ranges::find(touches, allocation, &Touches::value_type::first);
  if (known == touches.end())
    known = touches.insert(known, {allocation, {}});
  known->second.push_back(std::move(touch));
}

void Checker::findRaces(PastCommand now, const Past& earlier, std::deque<PastCommand>& history,
                        Bytes allocationSize) const {
  for (const PastCommand& past : history) {
    if (earlier.guaranteed.contains(past.command.id))
      continue;
    if (std::optional<results::Finding> race = firstRaceOf(past, now, allocationSize)) {
      if (earlier.polled.contains(past.command.id))
        softenForPolling(*race);
      reportOnHost(std::move(*race));
    }
  }
  std::erase_if(history, [&](const PastCommand& past) {
    const CommandId id = past.command.id;
    return (earlier.guaranteed.contains(id) || earlier.polled.contains(id)) &&
           supersedes(now.touches, past);
  });
  history.push_back(std::move(now));
  forgetOldest(history, allocationSize);
}

/// Whatever an unchecked launch may write counts as set from now on.
void Checker::passOver(const results::StartingLaunch& launch) {
  launch.forEachOutput([&](const abi::BufferArgument& buffer, auto /*parameter*/) {
    allocation(buffer.allocation, buffer.allocationSize, true)
        ->shadow.fill(buffer.origin, buffer.size, true);
  });
  report({.kind = results::FindingKind::Unchecked,
          .message = fmt::format("kernels other than {} were passed over, as --kernel asked",
                                 fmt::join(settings_.kernels, ", ")),
          .cause = "not-selected",
          .severity = results::Severity::Note});
}

// The launches under one command of the host's race with each other as commands do. Their ids are
// on lane 0. To other commands, they are all that one command.

void Checker::launchStarting(const results::StartingLaunch& launch) {
  if (settings_.selects(launch.kernel))
    launch.input.checker = this;
  else
    passOver(launch);
  starting_ = {launch.sequence, launch.program.digest};
  if (launch.parent == 0)
    running_[launch.sequence].kernel = launch.kernel;
  if (launch.start != nullptr)
    order_.passLaunch(launch.start, {0, launch.number});
}

void Checker::launchEnded(const results::EndedLaunch& ended) {
  const results::StartingLaunch& launch = ended.launch;
  if (!ended.completed)
    report({.kind = results::FindingKind::Unchecked,
            .kernel = launch.kernel,
            .message = "a launch was stopped before its end",
            .cause = "stopped",
            .severity = results::Severity::Note});
  if (launch.start == nullptr || !ended.completed)
    return;
  // A kernel is taken to be ordered with its children, also those that ran while it spun.
  ordered(launch.start, launch.family);
  const Command relative{{0, launch.number}, {}, launch.number, "", launch.kernel};
  const Past earlier = order_.passLaunch(launch.family, relative.id);
  RunningCommand& command = running_[launch.sequence];
  for (auto& [allocation, touches] : std::exchange(command.touched, {})) {
    findRaces({relative, touches}, earlier, command.relatives[allocation.get()], allocation->size);
    for (Touch& touch : touches)
      add(command.touchedByFamily, allocation, std::move(touch));
  }
}

void Checker::commandEnded(const results::EndedCommand& ended) {
  const auto [id, earlier] = order_.passCommand(ended);
  RunningCommand& running = running_[ended.sequence];
  const Command command{id, ended.position, ended.sequence, std::string(ended.type.function),
                        running.kernel};
  const bool hasRun = ended.status == 0;
  if (hasRun)
    followMemoryUses(*this, ended);
  for (Touches* all : {&running.touched, &running.touchedByFamily})
    for (auto& [allocation, touches] : std::exchange(*all, {}))
      if (hasRun)
        findRaces({command, std::move(touches)}, earlier, allocation->past, allocation->size);
  running_.erase(ended.sequence);
}

} // namespace mppasim::check
