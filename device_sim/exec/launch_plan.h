// A launch's arguments, laid out as its generated code expects them.
#pragma once

#include "device_sim/abi/kernel_layout.h"
#include "device_sim/abi/launch.h"
#include "device_sim/abi/wave_state.h"
#include "device_sim/codegen/lower/program_data.h"
#include "device_sim/model/unit_clock.h"

#include <map>
#include <vector>

namespace mppasim::exec {

class LaunchChecks;

/// A program's variables on one device. They keep their values from launch to launch.
struct ProgramStorage {
  explicit ProgramStorage(codegen::ProgramData data);

  [[nodiscard]] abi::BufferArgument bufferOf(const codegen::ProgramVariable& variable);

  codegen::ProgramData data;
  std::uint64_t allocation; ///< Unlike that of any buffer.
};

/// Shared by all units, and not changed while they run.
struct LaunchPlan {
  LaunchPlan(const config::Device& device, const abi::KernelLayout& kernel, abi::KernelEntry entry,
             const abi::Launch& launch, bool isLockstep, ProgramStorage& program);

  [[nodiscard]] const abi::RegionInfo& infoOf(std::uint32_t region) const {
    const std::size_t named = kernel.regions.size();
    return region < named ? kernel.regions[region] : unnamedRegions[region - named];
  }
  [[nodiscard]] bool isCached(abi::Space space, bool isWrite) const {
    return config::isCached(device, space != abi::Space::Global, isWrite);
  }

  const config::Device& device;
  const abi::KernelLayout& kernel;
  abi::KernelEntry entry;
  abi::KernelEntry smallGroupEntry; ///< For the last groups of a non-uniform launch.
  bool runsGroups = false;          ///< As in `codegen::WaveMapping`, of `entry`.
  bool isDetailed = false;          ///< It counts accesses and blocks.
  Bytes spillSize = 0;
  abi::DeviceRuntime* runtime;
  model::NdRange range;
  // These are kept since the scheduler needs them for each group, and they take divisions.
  bool isUniform = range.isUniform();
  std::uint64_t fullColumns = range.fullGroups()[0];
  unsigned pes; ///< How many of a unit's PEs a group has.

  bool isLockstep;
  unsigned waveWidth = isLockstep ? device.pesPerGroup() : 1; ///< In work-items.
  std::size_t waveCount = (model::volume(range.local) + waveWidth - 1) / waveWidth;
  /// Whether a wave may have to wait for another, so that several are under way at once.
  bool wavesTakeTurns =
      kernel.mayWait || kernel.isStepped ||
      (waveCount > 1 && (kernel.hasBarriers || (kernel.hasMeetings && !isLockstep)));

  std::vector<std::byte> arguments;
  /// The kernel's own, then those that it doesn't name. Only the global ones have their data yet.
  std::vector<abi::Region> regions;
  std::vector<abi::RegionInfo> unnamedRegions;
  std::size_t firstSortedRegion = 0; ///< From here on, addresses rise and regions don't overlap.
  /// An argument that points into a buffer gets a region from there on. This gives the whole one.
  std::map<std::uint32_t, std::uint32_t> wholeRegions;
  std::vector<abi::BufferArgument> buffers; ///< For each region; NULL for one that isn't global.
  std::vector<Bytes> localOffsets;          ///< For each region.
  /// What local memory starts as: zeros, and the structs that are passed by value.
  std::vector<std::byte> localImage;
  /// Pages are numbered within the launch, from 1.
  model::Page pageCount = 1;
  model::UnitLayout onUnit{.pes = pes, .sumsStalls = kernel.asksPe};
  LaunchChecks* checks = nullptr;
  model::Extent debuggedItem{};             ///< If the kernel `isStepped`.
  std::optional<std::uint32_t> shuffleSeed; ///< Decides how the units' groups interleave.
};

} // namespace mppasim::exec
