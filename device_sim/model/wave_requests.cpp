// The memory serves requests strictly in the order of simulated time, and finding that order is
// most of its work. But a regular kernel meets the same situation again and again, at other
// addresses. So a phase's requests are cut into batches, each batch is described without its
// addresses, and `BatchTimes` remembers how such a batch ends.
//
// That is exact under two conditions, which are tested before anything changes:
//
// - No block of the batch can be evicted while it lasts. Then the cache matters only through which
//   blocks it has at the start, and the batch leaves them in the order of their last use.
// - No later request gets to a bank or set before one of the batch does. If one does, the batch
//   is extended to take it in. Requests to other banks and sets can be served in either order.
//
// What fails these goes to the memory's queues, with the rest of its phase. So do whole phases for
// a while if batches don't repeat.
#include "device_sim/model/wave_requests.h"

#include <numeric>

namespace mppasim::model {
namespace {

/// A longer phase is less likely to repeat as a whole than in parts.
constexpr std::size_t longestWholePhase = 96;
constexpr std::size_t usualBatch = 4;
/// Working an outcome out takes so many times as long as the memory would.
constexpr std::int64_t costOfMiss = 3;

[[gnu::always_inline]] inline bool isAnyBy(PeMask pes, PeVector times, std::uint32_t limit) {
  return (maskOf(times <= limit) & pes) != 0;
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

WaveRequests::WaveRequests(const config::Device& device, OuterMemory& memory)
    : memory_(memory), times_(memory.timeToFetch()) {
  const auto banksFor = [&](Request::Kind kind) {
    OuterMemory::BankQueues& queues = memory.banksOf(kind);
    return Banks{queues.count() == 0 ? nullptr : &queues, std::vector<Name>(queues.count())};
  };
  localBanks_ = banksFor(Request::Kind::Local);
  for (const config::Level& level : config::outerLevels(device)) {
    levelBanks_ = banksFor(Request::Kind::Read);
    sets_ = &memory.nearestSets();
    blockShift_ = memory.nearestShift();
    blockSize_ = level.blockSize;
    // The blocks of one set agree in as many low bits as its count has trailing zeros.
    keyMask_ = std::gcd(level.size / level.blockSize / level.ways, lastOfFamilies_.size()) - 1;
  }
}

std::uint64_t WaveRequests::traitsOf(const Request& request) const {
  const Bytes size = memory_.sizeOf(request);
  const bool isRead = request.kind == Request::Kind::Read;
  return std::bit_cast<std::uint64_t>(BatchStep::Traits{
      .hold =
          static_cast<std::uint16_t>(memory_.banksOf(request.kind).holdOf(size, request.stores)),
      .fetches = isRead || size < blockSize_,
      .awaitsBlock = isRead});
}

void WaveRequests::grow() {
  room_ = 2 * count_ + 16;
  waves_.resize(room_);
  steps_.resize(std::min(room_, BatchTimes::mostSteps));
}

inline WaveRequests::Bank WaveRequests::bankOf(const Request& request) {
  const bool isLocal = request.kind == Request::Kind::Local;
  Banks& banks = isLocal ? localBanks_ : levelBanks_;
  if (banks.queues == nullptr)
    return {};
  const std::uint32_t bank = banks.queues->bankOf(
      isLocal ? memory_.localInterleave().quotientOf(request.place) : request.place >> blockShift_);
  return {&banks.queues->freeAt(bank), &banks.names[bank]};
}

/// Sets `readyAt` if the block is new to the batch. Gives no name if the batch might then evict one
/// of its own blocks.
inline WaveRequests::Name WaveRequests::addBlock(std::uint32_t number, std::uint32_t& readyAt) {
  const Name previous = lastOfFamily(number);
  for (Name name = previous; name != BatchStep::none; name = blocks_[name].previous)
    if (blocks_[name].number == number)
      return name;

  const std::optional<BlockSets::Index> frame = sets_->find(sets_->setOf(number), number);
  readyAt = frame ? sinceStart((*sets_)[*frame].readyAt) : BatchStep::absent;
  Block& block = blocks_[blockCount_];
  block = {number, frame.value_or(Block::absent),   false, previous, 1,
           !frame, frame ? sets_->ageOf(*frame) : 0};
  if (previous != BatchStep::none) {
    const Block& family = blocks_[previous];
    block.members += family.members;
    block.hasAbsentMember |= family.hasAbsentMember;
    block.greatestAge = std::max(block.greatestAge, family.greatestAge);
    if (block.hasAbsentMember && block.greatestAge + block.members > sets_->ways())
      return BatchStep::none;
  }
  return lastOfFamilies_[keyOf(number)] = blockCount_++;
}

inline bool WaveRequests::describeBatch(std::span<const Wave> batch) {
  PeVector firstArrivals = ~PeVector{};
  for (PeMask toCome = batch.front().laterPes; const Wave& wave : batch) {
    firstArrivals = __builtin_elementwise_min(
        firstArrivals, (vectorOf(wave.times) + vectorOf(waited_)) | ~flagsOf(wave.pes));
    if (toCome &= ~wave.pes; toCome == 0)
      break;
  }
  startInPhase_ = __builtin_reduce_min(firstArrivals);
  start_ = origin + startInPhase_;
  bankCount_ = blockCount_ = 0;
  const PeVector shifts = vectorOf(waited_) - startInPhase_;

  for (BatchStep* next = steps_.data(); const Wave& wave : batch) {
    BatchStep::Start start;
    BatchStep::Traits step{static_cast<std::uint16_t>(wave.pes), 0, BatchStep::none,
                           BatchStep::none};
    if (const Bank bank = bankOf(wave.request); bank.name != nullptr) {
      if (!isNamed(bank)) {
        banks_[*bank.name = bankCount_++] = bank.freeAt;
        start.bankFreeAt = sinceStart(*bank.freeAt);
      }
      step.bank = *bank.name;
    }
    if (wave.request.kind != Request::Kind::Local) {
      step.block = addBlock(wave.request.place >> blockShift_, start.blockReadyAt);
      if (step.block == BatchStep::none)
        return false;
      blocks_[step.block].isWritten |= wave.request.kind == Request::Kind::Write;
    }
    *next++ = {wordsOf((vectorOf(wave.times) + shifts) & flagsOf(wave.pes)),
               std::bit_cast<std::uint64_t>(start),
               wave.traits | std::bit_cast<std::uint64_t>(step)};
  }
  return true;
}

/// Gives the end of the first later wave that may get ahead of one of the batch, or else `end`.
/// The outcome's waits hold for the earliest such request, since nothing has disturbed them by
/// then.
inline std::size_t WaveRequests::endOfRivals(std::size_t first, std::size_t end,
                                             const BatchOutcome& outcome) {
  const PeVector waits = vectorOf(waited_) + vectorOf(outcome.waits);
  for (std::size_t later = end; later < count_; ++later) {
    const Wave& wave = waves_[later];
    const PeVector times = vectorOf(wave.times) + waits;
    if (!isAnyBy(wave.laterPes, times, startInPhase_ + outcome.lastArrival))
      break;
    const auto comesBy = [&](std::uint32_t arrival) __attribute__((always_inline)) {
      return isAnyBy(wave.pes, times, startInPhase_ + arrival);
    };
    const Bank bank = bankOf(wave.request);
    if (later - first >= BatchTimes::mostSteps ||
        (bank.name != nullptr && isNamed(bank) && comesBy(outcome.banks[*bank.name].lastArrival)))
      return later + 1;
    if (wave.request.kind != Request::Kind::Local)
      for (Name block = lastOfFamily(wave.request.place >> blockShift_); block != BatchStep::none;
           block = blocks_[block].previous)
        if (comesBy(outcome.blocks[block].lastArrival))
          return later + 1;
  }
  return end;
}

inline void WaveRequests::commit(const BatchOutcome& outcome) {
  waited_ = wordsOf(vectorOf(waited_) + vectorOf(outcome.waits));
  for (Cycles* const* freeAt = banks_.data(); const BatchOutcome::BankUse& use : outcome.banks)
    **freeAt++ = start_ + use.freeAt;
  for (const Name name : outcome.blocksByLastUse) {
    const Block& block = blocks_[name];
    if (block.frame != Block::absent) {
      sets_->use(sets_->setOf(block.number), block.frame);
      (*sets_)[block.frame].isDirty |= block.isWritten;
    } else {
      const BatchOutcome::BlockUse& use = outcome.blocks[name];
      memory_.bringIn(block.number, use.isFetched) = {start_ + use.readyAt, block.isWritten};
    }
  }
}

bool WaveRequests::serve() {
  PeMask laterPes = 0;
  for (std::size_t index = count_; index-- != 0;)
    waves_[index].laterPes = laterPes |= waves_[index].pes;

  std::size_t first = 0;
  std::size_t end = count_ <= longestWholePhase ? count_ : usualBatch;
  while (first != count_ && end - first <= BatchTimes::mostSteps && credit_ > 0) {
    const PeVector latest = vectorOf(waves_[count_ - 1].times) | vectorOf(waited_);
    if (maskOf(latest >= longestPhase) != 0 ||
        !describeBatch(std::span(waves_).subspan(first, end - first)))
      break;
    const std::span<const BatchStep> steps(steps_.data(), end - first);
    const std::uint64_t misses = times_.misses();
    const BatchOutcome& outcome = times_.outcomeOf(steps);
    const std::int64_t gain = times_.misses() == misses ? 1 : -costOfMiss;
    credit_ = std::min(credit_ + gain * std::ssize(steps), mostCredit);
    if (const std::size_t longer = endOfRivals(first, end, outcome); longer != end) {
      end = longer;
      continue;
    }
    commit(outcome);
    first = end;
    end = std::min(first + usualBatch, count_);
  }

  if (first != count_) {
    passOnFrom(first);
    return false;
  }
  count_ = 0;
  return true;
}

void WaveRequests::passOnFrom(std::size_t first) {
  for (unsigned pe = 0; pe < pesInMask; ++pe)
    if (const Cycles waited = std::exchange(waited_[pe], 0))
      memory_.addWait(pe, waited);
  for (const Wave& wave : std::span(waves_).first(std::exchange(count_, 0)).subspan(first)) {
    forEachPe(wave.pes, [&](unsigned pe) {
      memory_.add(pe, wave.request.at(origin + wave.times[pe], wave.request.place));
    });
  }
  if (credit_ <= 0) {
    phasesToSkip_ = std::exchange(nextSkip_, 2 * nextSkip_);
    credit_ = mostCredit / 4;
  }
}

} // namespace mppasim::model
