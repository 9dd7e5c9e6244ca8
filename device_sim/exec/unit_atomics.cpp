#include "device_sim/exec/unit.h"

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

void applyAtomics(const abi::Site& site, const Strand& strand, LaneMask mask, std::byte* data,
                  bool isShared) {
  const auto apply = [&](const auto& atomics) {
    isShared ? atomics.applyShared(mask) : atomics.applyAlone(mask);
  };
  if (site.value.size() == sizeof(std::uint32_t))
    apply(LaneAtomics<std::uint32_t>(site.atomicOp, strand.scratch, data));
  else
    apply(LaneAtomics<std::uint64_t>(site.atomicOp, strand.scratch, data));
}

} // namespace

void Unit::serveAtomic(Strand& strand, std::uint32_t site, LaneMask mask) {
  const abi::Site& atomic = plan_.kernel.sites[site];
  const Bytes size = atomic.value.size();
  const auto isAligned = [&](const abi::Region& region, std::uint64_t offset) {
    return ((reinterpret_cast<std::uintptr_t>(region.data) | offset) & (size - 1)) == 0;
  };

  // Usually all lanes are in bounds in one region.
  const std::uint32_t region = strand.placeInRows(0, std::countr_zero(mask)).region;
  std::uint64_t otherRegions = 0;
  std::uint64_t offsetBits = 0;
  std::uint64_t furthest = 0;
  forEachLane(mask, [&](unsigned lane) {
    otherRegions |= strand.cell(abi::RegionRow, lane) ^ region;
    offsetBits |= strand.cell(abi::OffsetRow, lane);
    furthest = std::max(furthest, strand.cell(abi::OffsetRow, lane));
  });
  if (otherRegions == 0 && size <= memory_.room({region, furthest}) &&
      isAligned(memory_.regions()[region], offsetBits)) {
    serveAtomicIn(region, strand, atomic, mask);
    return;
  }

  forEachLane(mask, [&](unsigned lane) {
    const FatPointer place = memory_.identify(strand.placeInRows(0, lane));
    if (size <= memory_.room(place) && isAligned(memory_.regionOf(place), place.offset)) {
      strand.cell(abi::OffsetRow, lane) = place.offset;
      serveAtomicIn(place.region, strand, atomic, 1U << lane);
    } else {
      refuse(strand, lane, site, place, size, atomic.atomicOp != AtomicOp::Load);
      strand.cell(0, lane) = 0;
    }
  });
}

void Unit::serveAtomicIn(std::uint32_t region, Strand& strand, const abi::Site& site,
                         LaneMask mask) {
  const abi::Space space = plan_.infoOf(region).space;
  const Bytes size = site.value.size();
  if (std::byte* sums = sums_.standInFor(region))
    applyAtomics(site, strand, mask, sums, false);
  else if (space != abi::Space::Private)
    applyAtomics(site, strand, mask, memory_.regions()[region].data, space == abi::Space::Global);

  if (space == abi::Space::Global) {
    forEachRun(mask, [&](unsigned lane, unsigned count) {
      clock_.globalAtomic(size, strand.firstPe + lane, count);
    });
    blame(strand, static_cast<std::uint32_t>(&site - plan_.kernel.sites.data()), region);
    probe_.tell(&model::UnitProbe::bypass, model::PeSet{strand.firstPe, mask},
                model::Bypass::Atomic, size, plan_.device.latencies.nocRoundTrip);
  }

  if (space == abi::Space::Private)
    forEachLane(mask, [&](unsigned lane) {
      const FatPointer place{region, std::exchange(strand.cell(abi::OffsetRow, lane), 0)};
      alignas(std::uint64_t) std::array<std::byte, sizeof(std::uint64_t)> copy{};
      movePrivate(strand, lane, place, {copy.data(), size}, false);
      applyAtomics(site, strand, 1U << lane, copy.data(), false);
      movePrivate(strand, lane, place, {copy.data(), size}, true);
    });
}

} // namespace mppasim::exec
