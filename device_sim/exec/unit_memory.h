// The memory that one compute unit sees.
#pragma once

#include "device_sim/exec/launch_plan.h"

#include <optional>
#include <string>
#include <vector>

namespace mppasim::exec {

/// A pointer as generated code passes it. It need not be in bounds.
struct FatPointer {
  std::uint32_t region = abi::unknownRegion;
  std::uint64_t offset = 0;
};

class UnitMemory {
public:
  explicit UnitMemory(const LaunchPlan& plan);

  void resetLocal();

  [[nodiscard]] const abi::Region* regions() const { return regions_.data(); }
  [[nodiscard]] const abi::Region& regionOf(FatPointer place) const {
    return regions_[place.region];
  }
  [[nodiscard]] const abi::RegionInfo& infoOf(FatPointer place) const {
    return plan_.infoOf(place.region);
  }

  /// Finds the region for a pointer of unknown origin, if its address is in or near one.
  [[nodiscard]] FatPointer identify(FatPointer place) const {
    return place.offset < regionOf(place).size ? place : lookFurther(place);
  }
  /// How many bytes from `place` on are in bounds.
  [[nodiscard]] Bytes room(FatPointer place) const {
    const Bytes size = regionOf(place).size;
    return place.offset < size ? size - place.offset : 0;
  }
  /// Not for private memory.
  [[nodiscard]] std::byte* dataAt(FatPointer place) const {
    return regionOf(place).data + place.offset;
  }
  [[nodiscard]] model::Page pageAt(FatPointer place, Bytes beyond = 0) const {
    return static_cast<model::Page>((regionOf(place).pagedAt + place.offset + beyond) >>
                                    pageShift_);
  }

  [[nodiscard]] std::optional<std::string> stringAt(std::uint64_t address) const;

private:
  [[nodiscard]] FatPointer lookFurther(FatPointer place) const;
  [[nodiscard]] FatPointer search(std::uint64_t address) const;

  const LaunchPlan& plan_;
  unsigned pageShift_;
  std::vector<abi::ScratchRow> local_; ///< Rows, for their alignment.
  std::vector<abi::Region> regions_;
};

} // namespace mppasim::exec
