// What may explain why a run went wrong, or why it would on the real chip.
#pragma once

#include <cstdint>
#include <string>

namespace mppasim::results {

struct Trouble {
  enum class Kind : std::uint8_t {
    DeviceType,  ///< `detail` is the type that was asked for.
    GroupSize,   ///< `detail` is the group's shape.
    Stack,       ///< `detail` is the largest variable.
    LocalMemory, ///< Likewise.
    FailedBuild, ///< `detail` is the first error.
    // Of these two only a process's latest counts, and an empty `detail` withdraws it.
    LastError,  ///< `detail` is the message.
    LimitQuery, ///< The program has asked for the largest group, and launched nothing since.
  };

  Kind kind = Kind::DeviceType;
  std::string detail;
  // Of a launch that exceeds one of the chip's limits.
  std::string kernel;
  std::uint64_t amount = 0;
  std::uint64_t limit = 0;
  unsigned line = 0; ///< 0 if unknown.

  [[nodiscard]] bool isExcess() const { return !kernel.empty(); }
  [[nodiscard]] bool mayBeWithdrawn() const {
    return kind == Kind::LastError || kind == Kind::LimitQuery;
  }
};

} // namespace mppasim::results
