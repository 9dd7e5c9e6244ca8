// The units that sizes, times and energies are counted in.
#pragma once

#include <cstdint>

namespace mppasim {

using Bytes = std::uint64_t;
using Cycles = std::uint64_t;
using Nanoseconds = std::uint64_t;
using Picojoules = std::uint64_t;

} // namespace mppasim
