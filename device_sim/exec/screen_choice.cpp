#include "device_sim/exec/screen_choice.h"

#include "device_sim/exec/kernel_code.h"

namespace mppasim::exec {

/// The screen copies and scans whole buffers. Its code takes longer to make, which a small launch
/// repays only if it is one of many.
bool ScreenChoice::paysFor(const abi::KernelLayout& kernel, const abi::Launch& launch) const {
  const std::uint64_t fewestItems = wasChecked_ && kernel.weight <= Warmup::large ? 256 : 16'384;
  constexpr Bytes mostBytesPerItem = 4096;
  Bytes bytes = 0;
  for (const abi::Argument& argument : launch.arguments)
    if (const abi::BufferArgument* buffer = bufferOf(argument))
      bytes += buffer->allocationSize;
  return !wasDoubted_ && kernel.weight <= Warmup::huge &&
         model::volume(launch.range.global) >= std::max(fewestItems, bytes / mostBytesPerItem);
}

} // namespace mppasim::exec
