// Which memory a command reads and writes.
#pragma once

#include "device_sim/results/observer.h"
#include "runtime/core/memory.h"

#include <vector>

namespace mppasim::core {

using results::Access;

/// A box of bytes in a memory object, which it keeps alive.
struct MemoryUse : results::BoxUse {
  Ref<Memory> memory;

  static MemoryUse ofWhole(const Ref<Memory>& memory, Access access) {
    return {{{memory->data()}, {memory->size()}, access}, memory};
  }
};

using MemoryUses = std::vector<MemoryUse>;

} // namespace mppasim::core
