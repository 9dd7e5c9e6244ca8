// Accesses to a granule can't race if they are all reads, all atomics, or all one work-item's. A
// cell has a bit for reads and one for atomics, and a write sets both. It has that pair for the
// latest epoch, with the work-item that made the accesses or a flag for several. It has another
// pair for the whole launch, with a flag for several groups. Both bits of a pair and its flag make
// a doubt.
#include "device_sim/check/screened_memory.h"

namespace mppasim::check {
namespace {

// The flags of a cell. Above them are the work-item, and then the epoch.
constexpr std::uint32_t usedInEpoch = 0b000'011;
constexpr std::uint32_t byManyItems = 0b000'100;
constexpr std::uint32_t usedInLaunch = 0b011'000;
constexpr std::uint32_t byManyGroups = 0b100'000;

constexpr std::uint32_t flagsFor(AccessKind kind) {
  return kind == AccessKind::Read ? 0b001'001 : kind == AccessKind::Write ? 0b011'011 : 0b010'010;
}

constexpr unsigned kindBitsOfUse = 2;
constexpr AccessKind kindOfUse(std::uint16_t use) {
  return static_cast<AccessKind>(use % (1U << kindBitsOfUse));
}

} // namespace

void ScreenedMemory::refine(unsigned shift) {
  const std::size_t count = (size_ >> shift) + 1;
  const auto split = [&]<typename T>(ZeroedArray<T>& coarse) {
    ZeroedArray<T> fine = makeZeroedArray<T>(count);
    for (std::size_t granule = 0; shift_ != untouched && granule < count; ++granule)
      if (const T old = coarse[granule >> (shift_ - shift)]; old != 0)
        fine[granule] = old;
    coarse = std::move(fine);
  };
  if (kind_ != Kind::Input)
    split(cells_);
  if (kind_ <= Kind::Global)
    split(uses_);
  shift_ = shift;
}

[[gnu::always_inline]] inline void ScreenedMemory::forEachGranule(const WaveAccess& access,
                                                                  auto visit) const {
  const unsigned shift = shift_;
  const Bytes origin = access.origin;
  const std::uint64_t* const offsets = access.offsets.data();
  for (Bytes part = 0; part < access.size >> shift; ++part)
    for (abi::LaneMask lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
      const unsigned lane = std::countr_zero(lanes);
      [[clang::always_inline]] visit(((origin + offsets[lane]) >> shift) + part, lane);
    }
}

bool ScreenedMemory::noteUses(const WaveAccess& access) {
  const auto use = static_cast<std::uint16_t>((access.site + 1) << kindBitsOfUse |
                                              static_cast<unsigned>(access.kind));
  std::uint16_t* const uses = uses_.get();
  if (access.kind == AccessKind::Write) {
    forEachGranule(access, [&](std::size_t granule, unsigned /*lane*/) { uses[granule] = use; });
    return true;
  }
  bool isSure = true;
  forEachGranule(access, [&](std::size_t granule, unsigned /*lane*/) {
    if (const std::uint16_t old = uses[granule]; old != 0) {
      // One use can't stand for both a read and an atomic.
      isSure &= covers(kindOfUse(old), kindOfUse(use));
      return;
    }
    uses[granule] = use;
    if (shadow_ != nullptr)
      isSure &= shadow_->isDefined(granule << shift_, Bytes{1} << shift_);
  });
  return isSure;
}

bool ScreenedMemory::noteInCells(const WaveAccess& access) {
  const std::uint32_t epochStart = access.epoch << epochShift_;
  const std::uint32_t groupStart = access.firstEpochOfGroup << epochShift_;
  const std::uint32_t ofFirstLane =
      epochStart | access.firstItem << flagBits | flagsFor(access.kind);
  const bool isLocal = kind_ >= Kind::Local;
  const bool mustBeSet = kind_ == Kind::Local && access.kind != AccessKind::Write;
  std::uint32_t* const cells = cells_.get();
  std::uint32_t doubts = 0;
  forEachGranule(access, [&](std::size_t granule, unsigned lane) {
    const std::uint32_t old = cells[granule];
    std::uint32_t cell = ofFirstLane + (lane << flagBits);
    if (old >= epochStart)
      cell |= (old & ((1U << flagBits) - 1)) | ((old ^ cell) >> flagBits != 0 ? byManyItems : 0);
    else if (old >= groupStart)
      cell |= old & (usedInLaunch | byManyGroups);
    else if (isLocal)
      doubts |= mustBeSet ? 1 : 0;
    else if (old != 0)
      cell |= (old & usedInLaunch) | byManyGroups;
    cells[granule] = cell;
    doubts |= cell & cell >> 1 & cell >> 2 & 0b001'001;
  });
  static_assert((usedInEpoch | byManyItems) << 3 == (usedInLaunch | byManyGroups));
  return doubts == 0;
}

bool ScreenedMemory::admit(const WaveAccess& access) {
  const unsigned shift = std::countr_zero(access.origin | access.lowBits | access.size | 16);
  if (shift < shift_) [[unlikely]]
    refine(shift);
  return (kind_ > Kind::Global || noteUses(access)) &&
         (kind_ == Kind::Input || noteInCells(access));
}

AccessHistory::Footprints ScreenedMemory::footprints() const {
  AccessHistory::Footprints all;
  auto recent = all.end();
  const std::size_t count = shift_ == untouched ? 0 : size_ >> shift_;
  for (std::size_t start = 0, end = 0; start < count; start = end) {
    const std::uint16_t use = uses_[start];
    while (end < count && uses_[end] == use)
      ++end;
    if (use == 0)
      continue;
    const AccessHistory::Footprints::key_type key((use >> kindBitsOfUse) - 1, kindOfUse(use));
    if (recent == all.end() || recent->first != key)
      recent = all.try_emplace(key).first;
    recent->second.add({start << shift_, (end - start) << shift_});
  }
  return all;
}

} // namespace mppasim::check
