#include "device_sim/model/batch_times.h"

#include <algorithm>
#include <cstring>

namespace mppasim::model {
namespace {

constexpr unsigned hashBits = 12;

[[gnu::always_inline]] inline std::size_t hashOf(std::span<const BatchStep> steps) {
  std::uint64_t hash = 0;
  for (const BatchStep& step : steps) {
    std::array<std::uint64_t, sizeof step / sizeof hash> words; // NOLINT(*-member-init)
    std::memcpy(&words, &step, sizeof step);
    std::uint64_t folded = 0;
    for (int turn = 0; const std::uint64_t word : words)
      folded += std::rotl(word, turn += 5);
    hash = (std::rotl(hash, 23) ^ folded) * 0x9e37'79b9'7f4a'7c15;
  }
  return hash >> (64 - hashBits);
}

/// Serves the requests one by one, by the rules of `OuterMemory`.
BatchOutcome simulate(std::span<const BatchStep> steps) {
  BatchOutcome outcome{.lastArrivals = std::vector<std::uint32_t>(steps.size())};
  for (const BatchStep& step : steps) {
    if (step.bank == outcome.banksFreeAt.size())
      outcome.banksFreeAt.push_back(step.bankFreeAt);
    if (step.block == outcome.blocks.size())
      outcome.blocks.push_back({step.blockReadyAt, step.block, BatchStep::none});
  }

  std::array<std::size_t, pesInMask> next{};
  PeWords times{};
  const auto findNext = [&](unsigned pe) {
    while (next[pe] < steps.size() && (steps[next[pe]].pes >> pe & 1) == 0)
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
    const BatchStep& step = steps[next[pe]];
    std::uint32_t time = outcome.lastArrivals[next[pe]] = times[pe];
    if (step.bank != BatchStep::none) {
      time = std::max(time, outcome.banksFreeAt[step.bank]);
      outcome.banksFreeAt[step.bank] = time + step.hold;
    }
    if (step.block != BatchStep::none) {
      BatchOutcome::BlockUse& use = outcome.blocks[step.block];
      if (use.firstStep == BatchStep::none)
        use.firstStep = static_cast<std::uint8_t>(next[pe]);
      if (use.readyAt == BatchStep::absent)
        use.readyAt = time + step.fetch;
      if (step.awaitsBlock != 0)
        time = std::max(time, use.readyAt);
      lastUse[step.block] = served;
    }
    outcome.waits[pe] += time - times[pe];
    ++next[pe];
    findNext(pe);
  }
  std::ranges::sort(outcome.blocks, {}, [&](const auto& use) { return lastUse[use.block]; });
  return outcome;
}

} // namespace

const BatchOutcome& BatchTimes::outcomeOf(std::span<const BatchStep> steps) {
  if (entries_.empty()) [[unlikely]]
    entries_.resize(std::size_t{1} << hashBits);
  std::unique_ptr<Entry>& entry = entries_[hashOf(steps)];
  if (!entry || entry->steps.size() != steps.size() ||
      std::memcmp(entry->steps.data(), steps.data(), steps.size_bytes()) != 0) [[unlikely]] {
    entry = std::make_unique<Entry>(std::vector(steps.begin(), steps.end()), simulate(steps));
    ++misses_;
  }
  return entry->outcome;
}

} // namespace mppasim::model
