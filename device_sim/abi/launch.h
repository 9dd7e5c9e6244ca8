// What goes into a kernel launch.
#pragma once

#include "device_sim/abi/shared_layouts.h"
#include "device_sim/config/engine.h"
#include "device_sim/model/nd_range.h"
#include "device_sim/model/probe.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace mppasim::exec {
class Checks;
} // namespace mppasim::exec

namespace mppasim::abi {

/// A buffer, sub-buffer, SVM allocation or program-scope variable. The default value is a NULL
/// buffer.
struct BufferArgument {
  /// Names the allocation, from 1 up. Sub-buffers share their parent's, and so share its pages.
  std::uint64_t allocation = 0;
  std::byte* allocationData = nullptr;
  Bytes allocationSize = 0;
  Bytes origin = 0;
  Bytes size = 0;
  /// What kernels see as the address at `origin`. If 0, one is made up from `allocation`.
  std::uint64_t address = 0;
  std::int64_t pointerOffset = 0; ///< Where the argument points, from `origin`.
  bool isInHostMemory = false;    ///< Fine-grained SVM.
  bool mayBeRead = true;          ///< By kernels, as the memory flags say.
  bool mayBeWritten = true;
};

/// SVM allocations lie at least this far apart, so a pointer that strays is known by its nearest.
constexpr Bytes sharedMemoryGap = 64 << 10;

/// Memory that a kernel may reach through a pointer that it loads.
struct ReachableBuffer {
  std::string name;
  BufferArgument buffer;
};

struct ImageArgument {
  BufferArgument pixels;
  ImageLayout layout{.width = 1, .height = 1, .depth = 1, .arraySize = 1};
};

struct LocalArgument {
  Bytes size = 0;
};

/// A scalar, vector or struct. A sampler is four bytes of OpenCL C's CLK_ flags.
using ValueArgument = std::vector<std::byte>;

using Argument = std::variant<ValueArgument, BufferArgument, ImageArgument, LocalArgument>;

/// Null for an `Argument` that is not in global memory.
auto* bufferOf(auto& argument) {
  auto* image = std::get_if<ImageArgument>(&argument);
  return image != nullptr ? &image->pixels : std::get_if<BufferArgument>(&argument);
}

class DeviceRuntime;

struct Launch {
  model::NdRange range;
  std::vector<Argument> arguments;
  std::span<const ReachableBuffer> sharedMemory; ///< SVM allocations, by rising address.
  std::span<const ReachableBuffer> inherited;    ///< Of a child: its ancestors' buffers.
  config::Engine engine = config::Engine::Lockstep;
  unsigned computeUnits = 0; ///< The device's, or fewer on a sub-device.
  std::vector<model::LaunchProbe*> probes;
  exec::Checks* checker = nullptr;  ///< Must be there if the settings check this kernel.
  DeviceRuntime* runtime = nullptr; ///< For a kernel that enqueues or has events.

  // For experiments.
  /// Takes the place of the executor's device. It may differ in its banks, in the number of pages,
  /// and in their size down to `smallestPageOfVariant`. The launch then runs detailed code.
  const config::Device* variant = nullptr;
  std::optional<std::size_t> onlyChunk; ///< The others don't run.
};

/// One launch's `printf` output beyond this is dropped.
constexpr Bytes printfBufferSize = Bytes{16} << 20;

} // namespace mppasim::abi
