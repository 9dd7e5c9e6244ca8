// Which memory a command reads and writes.
#pragma once

#include "runtime/core/memory.h"
#include "runtime/core/region.h"

#include <vector>

namespace mppasim::core {

enum class Access : std::uint8_t {
  None, ///< The command concerns the memory, but neither needs nor changes what it holds.
  Read,
  ReadWrite, ///< It may read and write any of the bytes.
  Overwrite, ///< It replaces all of them.
};

/// A box of bytes in a memory object, which it keeps alive.
struct MemoryUse {
  Ref<Memory> memory;
  PitchedPointer place;
  BoxSize shape;
  Access access = Access::None;
  bool isMappedForWriting = false; ///< Of a map or an unmap.

  static MemoryUse ofWhole(const Ref<Memory>& memory, Access access) {
    return {memory, {memory->data()}, {memory->size()}, access};
  }

  [[nodiscard]] bool reads() const { return access == Access::Read || access == Access::ReadWrite; }
  [[nodiscard]] bool writes() const {
    return access == Access::ReadWrite || access == Access::Overwrite;
  }
};

using MemoryUses = std::vector<MemoryUse>;

} // namespace mppasim::core
