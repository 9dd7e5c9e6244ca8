#include "device_sim/exec/atomics.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

namespace mppasim::exec {
namespace {

using abi::AtomicOp;
using abi::LaneMask;

template <typename Word>
[[gnu::always_inline]] inline Word afterAtomic(AtomicOp op, Word old, Word value, Word expected) {
  using Signed = std::make_signed_t<Word>;
  switch (op) {
  case AtomicOp::Load: return old;
  case AtomicOp::Exchange: return value;
  case AtomicOp::CompareExchange: return old == expected ? value : old;
  case AtomicOp::Add: return old + value;
  case AtomicOp::Subtract: return old - value;
  case AtomicOp::And: return old & value;
  case AtomicOp::Or: return old | value;
  case AtomicOp::Xor: return old ^ value;
  case AtomicOp::Min: return std::min<Signed>(old, value);
  case AtomicOp::Max: return std::max<Signed>(old, value);
  case AtomicOp::UnsignedMin: return std::min(old, value);
  case AtomicOp::UnsignedMax: return std::max(old, value);
  case AtomicOp::Take: return old >= value ? old - value : old;
  }
  return old;
}

/// One atomic for several lanes, all in bounds and aligned. Each lane gets its old value in row 0.
template <typename Word>
class LaneAtomics {
public:
  LaneAtomics(AtomicOp op, abi::ScratchRow* rows, std::byte* data)
      : op_(op), rows_(rows), data_(data) {}

  /// For memory that no other host thread can see.
  void applyAlone(LaneMask mask) const {
    if (op_ == AtomicOp::Add)
      forEachLane(mask, [&](unsigned lane) { word(lane) = step(AtomicOp::Add, lane, word(lane)); });
    else
      forEachLane(mask, [&](unsigned lane) { word(lane) = step(op_, lane, word(lane)); });
  }

  void applyShared(LaneMask mask) const {
    const unsigned first = std::countr_zero(mask);
    std::uint64_t differences = 0;
    forEachLane(mask, [&](unsigned lane) { differences |= offset(lane) ^ offset(first); });
    if (differences == 0)
      applyAsOne(mask);
    else if (op_ == AtomicOp::Add)
      forEachLane(mask, [&](unsigned lane) {
        rows_[0].cells[lane] = std::atomic_ref(word(lane)).fetch_add(operand(0, lane));
      });
    else
      forEachLane(mask, [&](unsigned lane) { applyAsOne(1U << lane); });
  }

private:
  /// Lanes that share a word take their turns on a copy, which saves locked instructions.
  void applyAsOne(LaneMask mask) const {
    const std::atomic_ref shared(word(std::countr_zero(mask)));
    for (Word old = shared.load();;) {
      Word value = old;
      forEachLane(mask, [&](unsigned lane) { value = step(op_, lane, value); });
      if (value == old || shared.compare_exchange_weak(old, value))
        return;
    }
  }

  [[gnu::always_inline]] Word step(AtomicOp op, unsigned lane, Word old) const {
    rows_[0].cells[lane] = old;
    return afterAtomic(op, old, operand(0, lane), operand(1, lane));
  }

  [[nodiscard]] std::uint64_t offset(unsigned lane) const {
    return rows_[abi::OffsetRow].cells[lane];
  }
  [[nodiscard]] Word& word(unsigned lane) const {
    return *reinterpret_cast<Word*>(data_ + offset(lane));
  }
  [[nodiscard]] Word operand(unsigned index, unsigned lane) const {
    return static_cast<Word>(rows_[abi::FirstDataRow + index].cells[lane]);
  }

  AtomicOp op_;
  abi::ScratchRow* rows_;
  std::byte* data_;
};

void applyAtomics(const abi::Site& site, const Wave& wave, LaneMask mask, std::byte* data,
                  bool isShared) {
  const auto apply = [&](const auto& atomics) {
    isShared ? atomics.applyShared(mask) : atomics.applyAlone(mask);
  };
  if (site.value.size() == sizeof(std::uint32_t))
    apply(LaneAtomics<std::uint32_t>(site.atomicOp, wave.scratch, data));
  else
    apply(LaneAtomics<std::uint64_t>(site.atomicOp, wave.scratch, data));
}

bool isWorthSumming(const LaunchPlan& plan, std::uint32_t index) {
  constexpr Bytes largestSummed = 1 << 20;
  const abi::Region& region = plan.regions[index];
  const abi::BufferArgument& buffer = plan.buffers[index];
  // A kernel that waits may be waiting for the answer to what it has added.
  if (plan.kernel.mayWait || !plan.infoOf(index).isOnlyAddedTo || buffer.allocation == 0 ||
      buffer.isInHostMemory ||
      reinterpret_cast<std::uintptr_t>(region.data) % sizeof(std::uint32_t) != 0)
    return false;
  // Every unit goes through all of its sums, which must be little beside the launch's own work.
  return region.size <= std::min(largestSummed, model::volume(plan.range.global)) &&
         std::ranges::count(plan.buffers, buffer.allocation, &abi::BufferArgument::allocation) == 1;
}

} // namespace

Atomics::Atomics(const LaunchPlan& plan, const UnitMemory& memory, model::UnitClock& clock,
                 model::Probes& probes)
    : plan_(plan), memory_(memory), clock_(clock), probes_(probes),
      localHold_(config::localAtomicHold(plan.device)), localQueues_(plan.localImage.size()) {
  for (std::uint32_t index = 0; index < plan.kernel.regions.size(); ++index) {
    if (isWorthSumming(plan, index)) {
      sums_.resize(index + 1);
      sums_.back().resize(plan.regions[index].size / sizeof(std::uint32_t));
    }
  }
}

model::GlobalAtomicQueues Atomics::finish() {
  for (std::size_t region = 0; region < sums_.size(); ++region) {
    auto* word = reinterpret_cast<std::uint32_t*>(plan_.regions[region].data);
    for (std::uint32_t& sum : sums_[region]) {
      if (sum != 0)
        std::atomic_ref(*word).fetch_add(std::exchange(sum, 0));
      ++word;
    }
  }
  return std::exchange(globalQueues_, {});
}

void Atomics::serve(Wave& wave, std::uint32_t site, LaneMask mask) {
  const abi::Site& atomic = plan_.kernel.sites[site];
  const Bytes size = atomic.value.size();
  const auto isAligned = [&](const abi::Region& region, std::uint64_t offset) {
    return ((reinterpret_cast<std::uintptr_t>(region.data) | offset) & (size - 1)) == 0;
  };

  // Usually all lanes are in bounds in one region.
  const std::uint32_t region = wave.pointerInRows(0, std::countr_zero(mask)).region;
  const abi::Region& bounds = memory_.regions()[region];
  const bool isUsual = host::withBestVectors([&] {
    const model::PeCycles offsets = model::cyclesAt(wave.scratch[abi::OffsetRow].cells.data());
    const model::PeCycles regions = model::cyclesAt(wave.scratch[abi::RegionRow].cells.data());
    // A difference has its top bit set if an offset is too large.
    const model::PeCycles faults = (regions ^ region) | (offsets & (size - 1)) |
                                   (offsets | (bounds.size - size - offsets)) >> 63;
    return (model::maskOf(__builtin_convertvector(faults != 0, model::PeVector)) & mask) == 0;
  });
  if (isUsual && isAligned(bounds, 0)) {
    serveIn(region, wave, site, mask);
    return;
  }

  forEachLane(mask, [&](unsigned lane) {
    const FatPointer pointer = memory_.identify(wave.pointerInRows(0, lane));
    if (size <= memory_.room(pointer) && isAligned(memory_.regionOf(pointer), pointer.offset)) {
      wave.cell(abi::OffsetRow, lane) = pointer.offset;
      serveIn(pointer.region, wave, site, 1U << lane);
    } else {
      memory_.refuse(wave, lane, site, pointer, size, atomic.atomicOp != AtomicOp::Load);
      wave.cell(0, lane) = 0;
    }
  });
}

void Atomics::joinQueues(std::uint32_t region, const Wave& wave, LaneMask mask) {
  const auto placesFrom = [&](Bytes start) {
    return [start, mask, offsets = wave.scratch[abi::OffsetRow].cells.data()](auto visit) {
      forEachLane(mask, [&](unsigned lane) { visit(start + offsets[lane]); });
    };
  };
  if (const abi::Space space = plan_.infoOf(region).space; space == abi::Space::Local)
    localQueues_.join(placesFrom(plan_.localOffsets[region]));
  else if (space == abi::Space::Global)
    globalQueues_.join(placesFrom(plan_.regions[region].pagedAt));
}

void Atomics::serveIn(std::uint32_t region, Wave& wave, std::uint32_t site, LaneMask mask) {
  const abi::Site& atomic = plan_.kernel.sites[site];
  const abi::Space space = plan_.infoOf(region).space;
  const Bytes size = atomic.value.size();
  if (atomic.atomicOp != AtomicOp::Load)
    joinQueues(region, wave, mask);
  if (region < sums_.size() && !sums_[region].empty())
    applyAtomics(atomic, wave, mask, reinterpret_cast<std::byte*>(sums_[region].data()), false);
  else if (space != abi::Space::Private)
    applyAtomics(atomic, wave, mask, memory_.regions()[region].data, space == abi::Space::Global);

  if (space == abi::Space::Global) {
    forEachRun(mask, [&](unsigned lane, unsigned count) {
      clock_.globalAtomic(size, wave.firstPe + lane, count);
    });
    wave.attribute(probes_, site, region);
    probes_.tell(&model::UnitProbe::bypass, model::PeSet{wave.firstPe, mask}, model::Bypass::Atomic,
                 size, plan_.device.latencies.nocRoundTrip);
  }

  if (space == abi::Space::Private)
    forEachLane(mask, [&](unsigned lane) {
      const FatPointer pointer{region, std::exchange(wave.cell(abi::OffsetRow, lane), 0)};
      alignas(std::uint64_t) std::array<std::byte, sizeof(std::uint64_t)> copy{};
      memory_.movePrivate(wave, lane, pointer, {copy.data(), size}, false);
      applyAtomics(atomic, wave, 1U << lane, copy.data(), false);
      memory_.movePrivate(wave, lane, pointer, {copy.data(), size}, true);
    });
}

} // namespace mppasim::exec
