// Has the host fetch what an access will want soon, where the host's own prefetchers can't tell.
// These are only hints to the host: the simulated device knows nothing of them.
#pragma once

#include "device_sim/codegen/lockstep/wave_access.h"

namespace mppasim::codegen {

/// The dispatch rule sends a unit down a narrow column of a 2D range. This fetches the address that
/// `access`, whose lanes lie side by side, will have in a later row of groups.
void prefetchLaterRow(llvm::CallInst& access, const WaveContext& context);

/// If `access` goes to a large buffer by indices that it reads in a row, as in `x[index[i]]`, this
/// fetches the addresses that later indices name.
void prefetchLaterIndices(llvm::CallInst& access, const WaveContext& context);

} // namespace mppasim::codegen
