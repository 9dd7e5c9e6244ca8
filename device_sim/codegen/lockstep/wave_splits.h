// Lets the lanes in a loop yield to the other lanes of their own wave.
#pragma once

#include "device_sim/codegen/lockstep/suspend_points.h"

namespace mppasim::codegen {

class WaveSplits {
public:
  explicit WaveSplits(HostBuilder& builder) : b_(builder), points_(builder) {}

  /// Moves the lanes of `mask` to a new wave, and sends the present one on to `frontier`. Leaves
  /// the builder where the new wave starts.
  void split(const llvm::CallInst& yield, llvm::Value* mask, llvm::BasicBlock* frontier);
  /// Comes once all the code is emitted, and its definitions dominate their uses.
  void connect();

private:
  HostBuilder& b_;
  SuspendPoints points_;
};

} // namespace mppasim::codegen
