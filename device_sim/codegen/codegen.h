// What all of the code generator shares.
#pragma once

#include "device_sim/abi/kernel_layout.h"
#include "device_sim/abi/wave_state.h"

#include <stdexcept>

namespace mppasim::codegen {

// Nearly every line here reads or writes one of these layouts.
using namespace abi;

/// The device IR holds something that no host code can be made for.
class CodegenError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

} // namespace mppasim::codegen
