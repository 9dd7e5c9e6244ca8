// The memory that one compute unit sees, and the bounds that its accesses must keep.
#pragma once

#include "device_sim/exec/raw_findings.h"

#include <optional>
#include <string>
#include <vector>

namespace mppasim::exec {

class UnitMemory {
public:
  /// Gives the waves their private memory, spill area and scratch rows.
  UnitMemory(const LaunchPlan& plan, std::span<Wave> waves, FindingHandler report);

  /// Starts local and private memory afresh, so that even a kernel that reads them before it writes
  /// them does the same on every run.
  void reset();

  [[nodiscard]] const abi::Region* regions() const { return regions_.data(); }
  [[nodiscard]] const abi::Region& regionOf(FatPointer pointer) const {
    return regions_[pointer.region];
  }
  [[nodiscard]] const abi::RegionInfo& infoOf(FatPointer pointer) const {
    return plan_.infoOf(pointer.region);
  }

  /// Finds the region for a pointer of unknown origin, if its address is in or near one.
  [[nodiscard]] FatPointer identify(FatPointer pointer) const {
    return pointer.offset < regionOf(pointer).size ? pointer : lookFurther(pointer);
  }
  /// How many bytes from `pointer` on are in bounds.
  [[nodiscard]] Bytes room(FatPointer pointer) const {
    const Bytes size = regionOf(pointer).size;
    return pointer.offset < size ? size - pointer.offset : 0;
  }
  /// Not for private memory.
  [[nodiscard]] std::byte* dataAt(FatPointer pointer) const {
    return regionOf(pointer).data + pointer.offset;
  }
  [[nodiscard]] model::Page pageAt(FatPointer pointer, Bytes beyond = 0) const {
    return static_cast<model::Page>((regionOf(pointer).pagedAt + pointer.offset + beyond) >>
                                    pageShift_);
  }

  /// Identifies `pointer`, and reports a finding unless `size` bytes are in bounds there.
  bool admit(const Wave& wave, unsigned lane, std::uint32_t site, FatPointer& pointer, Bytes size,
             bool isWrite) const {
    pointer = identify(pointer);
    if (size <= room(pointer))
      return true;
    refuse(wave, lane, site, pointer, size, isWrite);
    return false;
  }
  void refuse(const Wave& wave, unsigned lane, std::uint32_t site, FatPointer pointer, Bytes size,
              bool isWrite) const;

  /// Does what is in bounds of a load or store that `admit` has refused. A load gets zeros for the
  /// rest of `value`.
  void moveValidPart(const Wave& wave, unsigned lane, std::uint32_t site, FatPointer pointer,
                     std::byte* value) const;

  /// Reads or writes a lane's private memory, which a wave interleaves with that of other lanes.
  void movePrivate(const Wave& wave, unsigned lane, FatPointer pointer, std::span<std::byte> bytes,
                   bool isWrite) const;
  [[nodiscard]] std::optional<std::string> stringAt(std::uint64_t address) const;

private:
  [[nodiscard]] FatPointer lookFurther(FatPointer pointer) const;
  [[nodiscard]] FatPointer search(std::uint64_t address) const;

  const LaunchPlan& plan_;
  FindingHandler report_;
  unsigned pageShift_;
  unsigned privateLanes_ = plan_.isLockstep ? abi::laneCount : 1;
  std::vector<abi::Region> regions_;
  std::vector<abi::ScratchRow> scratch_;
  // These hold plain bytes. The element type gives them the alignment of a vector.
  std::vector<abi::ScratchRow> local_;
  std::vector<abi::ScratchRow> private_;
  std::vector<abi::ScratchRow> spills_;
};

} // namespace mppasim::exec
