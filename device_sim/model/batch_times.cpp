#include "device_sim/model/batch_times.h"

#include <algorithm>

namespace mppasim::model {
namespace {

constexpr unsigned hashBits = 12;

[[gnu::always_inline]] inline std::size_t hashOf(std::span<const BatchStep> steps) {
  constexpr std::uint64_t odd = 0x9e37'79b9'7f4a'7c15;
  PeVector ofArrivals{};
  std::uint64_t hash = 0;
  for (const BatchStep& step : steps) {
    ofArrivals = (ofArrivals << 1) + ofArrivals + vectorOf(step.arrivals);
    hash = std::rotl(hash, 23) + step.start + step.traits * odd;
  }
  return (hash + __builtin_reduce_add(ofArrivals * (vectorOf(peBits) * 2 + 1))) * odd >>
         (64 - hashBits);
}

[[gnu::always_inline]] inline bool areEqual(std::span<const BatchStep> steps,
                                            std::span<const BatchStep> others) {
  if (steps.size() != others.size())
    return false;
  PeVector inArrivals{};
  std::uint64_t inWords = 0;
  for (const BatchStep* other = others.data(); const BatchStep& step : steps) {
    inArrivals |= vectorOf(step.arrivals) ^ vectorOf(other->arrivals);
    inWords |= (step.start ^ other->start) | (step.traits ^ other->traits);
    ++other;
  }
  return inWords == 0 && __builtin_reduce_or(inArrivals) == 0;
}

/// Serves the requests one by one, by the rules of `OuterMemory`.
BatchOutcome simulate(std::span<const BatchStep> steps, std::uint32_t timeToFetch) {
  const auto traitsOf = [&](std::size_t step) {
    return std::bit_cast<BatchStep::Traits>(steps[step].traits);
  };
  BatchOutcome outcome;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const BatchStep::Traits step = traitsOf(index);
    const auto start = std::bit_cast<BatchStep::Start>(steps[index].start);
    if (step.bank == outcome.banks.size())
      outcome.banks.push_back({start.bankFreeAt});
    if (step.block == outcome.blocks.size()) {
      outcome.blocks.push_back({start.blockReadyAt});
      outcome.blocksByLastUse.push_back(step.block);
    }
  }

  std::array<std::size_t, pesInMask> next{};
  PeWords times{};
  const auto findNext = [&](unsigned pe) {
    while (next[pe] < steps.size() && (traitsOf(next[pe]).pes >> pe & 1) == 0)
      ++next[pe];
    times[pe] = next[pe] < steps.size() ? steps[next[pe]].arrivals[pe] + outcome.waits[pe] : ~0U;
  };
  for (unsigned pe = 0; pe < pesInMask; ++pe)
    findNext(pe);

  std::vector<unsigned> lastUse(outcome.blocks.size());
  for (unsigned served = 0;; ++served) {
    const auto pe = static_cast<unsigned>(std::ranges::min_element(times) - times.begin());
    if (next[pe] == steps.size())
      break;
    const BatchStep::Traits step = traitsOf(next[pe]);
    std::uint32_t time = outcome.lastArrival = times[pe];
    if (step.bank != BatchStep::none) {
      BatchOutcome::BankUse& bank = outcome.banks[step.bank];
      time = std::max(time, bank.freeAt);
      bank = {time + step.hold, times[pe]};
    }
    if (step.block != BatchStep::none) {
      BatchOutcome::BlockUse& block = outcome.blocks[step.block];
      if (block.readyAt == BatchStep::absent)
        block = {.readyAt = time + (step.fetches ? timeToFetch : 0), .isFetched = step.fetches};
      block.lastArrival = times[pe];
      if (step.awaitsBlock)
        time = std::max(time, block.readyAt);
      lastUse[step.block] = served;
    }
    outcome.waits[pe] += time - times[pe];
    ++next[pe];
    findNext(pe);
  }
  std::ranges::sort(outcome.blocksByLastUse, {}, [&](unsigned block) { return lastUse[block]; });
  return outcome;
}

} // namespace

const BatchOutcome& BatchTimes::outcomeOf(std::span<const BatchStep> steps) {
  if (entries_.empty()) [[unlikely]]
    entries_.resize(std::size_t{1} << hashBits);
  std::unique_ptr<Entry>& entry = entries_[hashOf(steps)];
  if (!entry || !areEqual(entry->steps, steps)) [[unlikely]]
    workOut(steps, entry);
  return entry->outcome;
}

void BatchTimes::workOut(std::span<const BatchStep> steps, std::unique_ptr<Entry>& entry) {
  entry = std::make_unique<Entry>(std::vector(steps.begin(), steps.end()),
                                  simulate(steps, timeToFetch_));
  ++misses_;
}

} // namespace mppasim::model
