// The memory serves requests strictly in the order of simulated time, and finding that order is
// most of its work. But a regular kernel meets the same situation again and again, at other
// addresses. So a phase's requests are cut into batches, each batch is described without its
// addresses, and `BatchTimes` remembers how such a batch ends.
//
// That is exact under two conditions, which are tested before anything changes:
//
// - No block of the batch can be evicted while it lasts. Then the cache matters only through which
//   blocks it has at the start, and the batch leaves them in the order of their last use.
// - No later request gets to a bank or set before one of the batch does. Requests to other banks
// and
//   sets can be served in either order. If one does, the batch is extended to take it in.
//
// What fails these goes to the memory's queues, with the rest of its phase. So do whole phases for
// a while if batches don't repeat.
#include "device_sim/model/wave_requests.h"

namespace mppasim::model {
namespace {

/// A longer phase is less likely to repeat as a whole than in parts.
constexpr std::size_t longestWholePhase = 96;
constexpr std::size_t usualBatch = 4;
/// Working an outcome out takes so many times as long as the memory would.
constexpr std::int64_t costOfMiss = 3;

[[gnu::always_inline]] inline std::uint32_t earliestOf(PeMask pes, PeVector times) {
  return __builtin_reduce_min(times | ~flagsOf(pes));
}

} // namespace

bool WaveRequests::suit(const config::Device& device) {
  // These keep a step's times within 16 bits.
  constexpr Cycles slowestStore = 255;
  constexpr Cycles slowestFetch = 1 << 14;
  const auto isSimple = [&](const config::Level& level) {
    return level.scope == config::Scope::Unit && level.writes == config::WritePolicy::Back &&
           level.replacement == config::Replacement::Lru &&
           level.banks.storeCycles <= slowestStore && level.blockSize <= slowestFetch;
  };
  const std::vector<config::Level> levels = config::outerLevels(device);
  return host::hasWideVectors() && levels.size() <= 1 && std::ranges::all_of(levels, isSimple) &&
         device.local.banks.storeCycles <= slowestStore && device.pageSize <= slowestFetch &&
         device.latencies.faultTrap + device.latencies.nocRoundTrip <= slowestFetch;
}

/// Gives false if the batch might evict one of its own blocks.
inline bool WaveRequests::nameBlock(BatchStep& step, std::uint32_t number) {
  for (step.block = 0; step.block < blockCount_; ++step.block)
    if (blocks_[step.block].number == number)
      return true;

  auto& sets = memory_.nearestSets();
  Block added{.number = number, .set = sets.indexOf(number)};
  const std::span set = sets[added.set];
  const auto* frame = sets.find(set, number);
  added.way = frame == nullptr ? 0 : frame - set.data();
  step.blockReadyAt = frame == nullptr ? BatchStep::absent : sinceStart(frame->readyAt);
  for (Block& other : std::span(blocks_).first(blockCount_))
    if (other.set == added.set &&
        std::max(other.way + ++other.rivals, added.way + ++added.rivals) >= set.size())
      return false;
  blocks_[blockCount_++] = added;
  return true;
}

inline bool WaveRequests::describeBatch(std::span<const Wave> batch) {
  startInPhase_ = ~0U;
  for (PeMask seen = 0; const Wave& wave : batch) {
    if ((wave.pes & ~seen) != 0)
      startInPhase_ =
          std::min(startInPhase_, earliestOf(wave.pes, vectorOf(wave.times) + vectorOf(waited_)));
    seen |= wave.pes;
  }
  start_ = batch.front().request.time + startInPhase_;
  bankCount_ = blockCount_ = 0;
  if (steps_.size() < batch.size()) [[unlikely]]
    steps_.resize(batch.size());

  for (BatchStep* next = steps_.data(); const Wave& wave : batch) {
    const OuterMemory::Route route = memory_.routeOf(wave.request);
    const PeVector arrivals = vectorOf(wave.times) + vectorOf(waited_) - startInPhase_;
    BatchStep& step = *next++;
    step = {.arrivals = wordsOf(arrivals & flagsOf(wave.pes)),
            .pes = static_cast<std::uint16_t>(wave.pes),
            .hold = static_cast<std::uint16_t>(route.hold),
            .fetch = static_cast<std::uint16_t>(route.fetches ? fetch_ : 0),
            .awaitsBlock = wave.request.kind == Request::Kind::Read};

    if (route.bank != nullptr) {
      for (step.bank = 0; step.bank < bankCount_ && banks_[step.bank] != route.bank;)
        ++step.bank;
      if (step.bank == bankCount_) {
        banks_[bankCount_++] = route.bank;
        step.bankFreeAt = sinceStart(*route.bank);
      }
    }
    if (wave.request.kind == Request::Kind::Local)
      continue;
    if (!nameBlock(step, route.block))
      return false;
    blocks_[step.block].isWritten |= wave.request.kind == Request::Kind::Write;
  }
  return true;
}

/// Gives the end of the first later wave that may get ahead of one of the batch, or else `end`.
/// The outcome's waits hold for the earliest such request, since nothing has disturbed them by
/// then.
inline std::size_t WaveRequests::endOfRivals(std::size_t first, std::size_t end,
                                             const BatchOutcome& outcome) {
  if (end == count_)
    return end;
  const PeVector waits = vectorOf(waited_) + vectorOf(outcome.waits);
  const std::uint32_t latest = startInPhase_ + std::ranges::max(outcome.lastArrivals);

  for (std::size_t later = end; later < count_; ++later) {
    const Wave& wave = waves_[later];
    const PeVector times = vectorOf(wave.times) + waits;
    if (earliestOf(wave.laterPes, times) > latest)
      break;
    if (later - first >= BatchTimes::mostSteps)
      return later + 1;
    const OuterMemory::Route route = memory_.routeOf(wave.request);
    const bool isLocal = wave.request.kind == Request::Kind::Local;
    for (std::size_t index = 0; index < end - first; ++index) {
      const BatchStep& step = steps_[index];
      const bool shares = (step.bank != BatchStep::none && banks_[step.bank] == route.bank) ||
                          (step.block != BatchStep::none && !isLocal &&
                           blocks_[step.block].set == memory_.nearestSets().indexOf(route.block));
      if (shares && earliestOf(wave.pes, times) <= startInPhase_ + outcome.lastArrivals[index])
        return later + 1;
    }
  }
  return end;
}

inline void WaveRequests::commit(std::span<const Wave> batch, const BatchOutcome& outcome) {
  waited_ = wordsOf(vectorOf(waited_) + vectorOf(outcome.waits));
  for (unsigned bank = 0; bank < bankCount_; ++bank)
    *banks_[bank] = start_ + outcome.banksFreeAt[bank];
  for (const BatchOutcome::BlockUse& use : outcome.blocks) {
    auto& frame = memory_.useBlock(batch[use.firstStep].request);
    frame.isDirty |= blocks_[use.block].isWritten;
    frame.readyAt = start_ + use.readyAt;
  }
}

void WaveRequests::serve(std::span<Cycles, pesInMask> stalls) {
  if (count_ == 0) {
    phasesToSkip_ -= phasesToSkip_ != 0 ? 1 : 0;
    return;
  }
  PeMask laterPes = 0;
  for (std::size_t index = count_; index-- != 0;)
    waves_[index].laterPes = laterPes |= waves_[index].pes;

  std::size_t first = 0;
  std::size_t end = count_ <= longestWholePhase ? count_ : usualBatch;
  while (first != count_ && end - first <= BatchTimes::mostSteps && credit_ > 0) {
    const std::span batch = std::span(waves_).subspan(first, end - first);
    if (!describeBatch(batch) || __builtin_reduce_or(vectorOf(waited_)) >= longestPhase)
      break;
    const std::uint64_t misses = times_.misses();
    const BatchOutcome& outcome = times_.outcomeOf({steps_.data(), batch.size()});
    const std::int64_t gain = times_.misses() == misses ? 1 : -costOfMiss;
    credit_ = std::min(credit_ + gain * std::ssize(batch), mostCredit);
    if (const std::size_t longer = endOfRivals(first, end, outcome); longer != end) {
      end = longer;
      continue;
    }
    commit(batch, outcome);
    first = end;
    end = std::min(first + usualBatch, count_);
  }

  if (first != count_)
    return passOnFrom(first);
  addEach(stalls.data(), widened(vectorOf(waited_)));
  waited_ = {};
  count_ = 0;
}

void WaveRequests::passOnFrom(std::size_t first) {
  for (unsigned pe = 0; pe < pesInMask; ++pe)
    if (const Cycles waited = std::exchange(waited_[pe], 0))
      memory_.addWait(pe, waited);
  for (const Wave& wave : std::span(waves_).first(std::exchange(count_, 0)).subspan(first)) {
    for (PeMask pes = wave.pes; pes != 0; pes &= pes - 1) {
      Request own = wave.request;
      own.time += wave.times[std::countr_zero(pes)];
      memory_.add(std::countr_zero(pes), own);
    }
  }
  if (credit_ <= 0) {
    phasesToSkip_ = std::exchange(nextSkip_, 2 * nextSkip_);
    credit_ = mostCredit / 4;
  }
}

} // namespace mppasim::model
