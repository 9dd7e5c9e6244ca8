// A program's `__global` and `__constant` variables, which all its kernels share.
#pragma once

#include "device_sim/config/device.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mppasim::codegen {

struct ProgramVariable {
  std::string name;
  std::uint64_t address = 0; ///< The same in every kernel, so a pointer to it can be stored.
  Bytes offset = 0;
  Bytes size = 0;
  bool isConstant = false;
};

struct ProgramData {
  std::vector<ProgramVariable> variables; ///< By rising address.
  std::vector<std::byte> bytes;
};

/// The variables with their first values. Throws CodegenError.
ProgramData describeProgramData(std::string_view deviceIr);

} // namespace mppasim::codegen
