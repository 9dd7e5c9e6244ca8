#include "device_sim/exec/pe_monitor.h"

#include <algorithm>

namespace mppasim::exec {
namespace {

using abi::CodeEvent;

/// PAPI's own numbers.
enum PapiStatus : std::int8_t {
  Ok = 0,
  Invalid = -1,
  NoMemory = -2,
  NoSuchEvent = -7,
  Conflict = -8,
  NotRunning = -9,
  IsRunning = -10,
  NoSuchSet = -11
};

/// A Coolidge core has this many for PAPI.
constexpr std::size_t countersInSet = 2;
constexpr std::size_t mostEventSets = 64;
/// So that no sum of sleeps overflows the clock before `--timeout` could end it.
constexpr Nanoseconds longestSleep = 3600'000'000'000;

} // namespace

PeMonitor::Event PeMonitor::eventNamed(std::string_view name) {
  using enum CodeEvent;
  static constexpr std::pair<std::string_view, Event> events[] = {
      {"PCC", [](const Reading& r) { return r.now; }},
      {"EBE", [](const Reading& r) { return r[Bundle]; }},
      {"DCLHE", [](const Reading& r) { return r[Load] - r.misses; }},
      {"DCLME", [](const Reading& r) { return r.misses; }},
      {"DMAE", [](const Reading& r) { return r[MisalignedAccess]; }},
      {"DARSC", [](const Reading& r) { return r.stalled; }},
      {"LDSC", [](const Reading& r) { return r[LoadWait]; }},
      {"DDSC", [](const Reading& r) { return r[DataWait]; }},
      {"PSC", [](const Reading& r) { return r[Refill]; }},
      {"SC", [](const Reading& r) { return r.stalled + r[LoadWait] + r[DataWait]; }},
  };
  const auto* found = std::ranges::find(events, name, [](const auto& row) { return row.first; });
  return found == std::end(events) ? nullptr : found->second;
}

std::int64_t PeMonitor::answer(const Wave& wave, unsigned lane, unsigned unit,
                               std::uint64_t misses) {
  enum Row : std::uint8_t { Question, First, Second, FirstCodeEvent };
  const unsigned pe = wave.firstPe + lane;
  const std::uint64_t first = wave.cell(First, lane);
  const auto question = static_cast<abi::PeQuestion>(wave.cell(Question, lane));
  switch (question) {
  case abi::UnitNumber: return unit;
  case abi::PeNumber: return clock_.firstPe() + pe;
  case abi::ClockCycles: return static_cast<std::int64_t>(clock_.now(pe));
  case abi::ClockNanoseconds:
    return static_cast<std::int64_t>(__uint128_t{clock_.now(pe)} * 1000 / device_.clockMhz);
  case abi::Sleep:
    clock_.compute(std::min(first, longestSleep) * device_.clockMhz / 1000, pe);
    return 0;
  default: break;
  }

  auto& [group, sets] = sets_[wave.firstItem + lane];
  if (std::exchange(group, wave.groupId) != wave.groupId)
    sets.clear();
  if (question == abi::CreateEventSet) {
    const std::size_t gap =
        std::ranges::find(sets, false, [](const auto& set) { return set.has_value(); }) -
        sets.begin();
    if (gap == mostEventSets)
      return NoMemory;
    sets.resize(std::max(sets.size(), gap + 1));
    sets[gap].emplace();
    return static_cast<std::int64_t>(gap);
  }
  if (first >= sets.size())
    return NoSuchSet;
  std::optional<EventSet>& set = sets[first];
  if (!set)
    return NoSuchSet;
  if (question == abi::DestroyEventSet) {
    if (!set->counters.empty())
      return set->isRunning ? IsRunning : Invalid;
    set.reset();
    return Ok;
  }
  Reading reading{clock_.now(pe), clock_.stalledSoFar(pe), misses, {}};
  for (unsigned event = 0; event < reading.code.size(); ++event)
    reading.code[event] = wave.cell(FirstCodeEvent + event, lane);
  return change(*set, question, wave.cell(Second, lane), reading);
}

std::int64_t PeMonitor::change(EventSet& set, abi::PeQuestion question, std::uint64_t operand,
                               const Reading& reading) const {
  // An access that spans two lines may miss twice, so the hits can fall.
  const auto countOf = [&](const Counter& counter) {
    const std::uint64_t count =
        set.isRunning ? counter.event(reading) - counter.origin : counter.count;
    return std::max<std::int64_t>(static_cast<std::int64_t>(count), 0);
  };
  if (set.isRunning && (question == abi::AddEvent || question == abi::StartCounting ||
                        question == abi::RemoveEvents))
    return IsRunning;

  switch (question) {
  case abi::AddEvent: {
    const Event event = eventNamed(memory_.stringAt(operand).value_or(""));
    if (event == nullptr)
      return NoSuchEvent;
    if (set.counters.size() == countersInSet)
      return Conflict;
    set.counters.push_back({event});
    return Ok;
  }
  case abi::CountEvents: return std::ssize(set.counters);
  case abi::StartCounting:
    if (set.counters.empty())
      return Invalid;
    set.isRunning = true;
    [[fallthrough]];
  case abi::ResetCounts:
    for (Counter& counter : set.counters)
      counter = {counter.event, counter.event(reading)};
    return Ok;
  case abi::StopCounting:
    for (Counter& counter : set.counters)
      counter.count = countOf(counter);
    return std::exchange(set.isRunning, false) ? Ok : NotRunning;
  case abi::ReadCount: return operand < set.counters.size() ? countOf(set.counters[operand]) : 0;
  case abi::RemoveEvents: set.counters.clear(); return Ok;
  default: return Invalid;
  }
}

} // namespace mppasim::exec
