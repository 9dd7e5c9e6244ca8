// What the screen remembers of the accesses to a piece of local or global memory.
#pragma once

#include "device_sim/check/access_history.h"
#include "device_sim/check/shadow_memory.h"
#include "device_sim/exec/wave.h"

namespace mppasim::check {

/// One access of a wave, which is in bounds.
struct WaveAccess {
  const abi::Lanes<std::uint64_t>& offsets;
  abi::LaneMask lanes;
  Bytes origin;  ///< Of the offsets, in the memory.
  Bytes lowBits; ///< Has each bit that any lane's offset has.
  Bytes size;
  std::uint32_t site;
  AccessKind kind;
  unsigned firstItem;
  /// Each group starts a new epoch, and so does each barrier that fences the memory.
  std::uint32_t epoch;
  std::uint32_t firstEpochOfGroup;
};

/// It keeps one word for each granule, which is enough to be sure that there is no race and too
/// little to describe one. Each function that takes an access gives false if it isn't sure.
class ScreenedMemory {
public:
  enum class Kind : std::uint8_t {
    Input, ///< Global memory that the launch can't write.
    Global,
    Local,    ///< It is unset at the start of each group.
    Arguments ///< Local memory that starts set.
  };

  static constexpr std::size_t mostSites = 1 << 14;
  static std::uint32_t lastEpoch(std::uint64_t groupSize) {
    return ~std::uint32_t{0} >> (flagBits + std::bit_width(groupSize - 1));
  }

  /// `shadow` is that of global memory, unless all that the launch can reach is set.
  ScreenedMemory(Kind kind, Bytes size, std::uint64_t groupSize,
                 const ShadowMemory* shadow = nullptr)
      : kind_(kind), size_(size), epochShift_(flagBits + std::bit_width(groupSize - 1)),
        shadow_(shadow) {}

  bool admit(const WaveAccess& access);
  /// So that epochs can start again.
  void forget() { shift_ = untouched; }

  /// Of global memory. A granule counts for its last write, or else for its first use.
  [[nodiscard]] AccessHistory::Footprints footprints() const;

private:
  static constexpr unsigned flagBits = 6;
  static constexpr unsigned untouched = 5;

  void refine(unsigned shift);
  void forEachGranule(const WaveAccess& access, auto visit) const;
  bool noteUses(const WaveAccess& access);
  bool noteInCells(const WaveAccess& access);

  Kind kind_;
  Bytes size_;
  unsigned epochShift_;
  const ShadowMemory* shadow_;
  unsigned shift_ = untouched; ///< From a byte to its granule.
  ZeroedArray<std::uint32_t> cells_;
  ZeroedArray<std::uint16_t> uses_; ///< The site plus one, and the `AccessKind`.
};

} // namespace mppasim::check
