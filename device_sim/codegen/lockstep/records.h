// Merges the accesses to neighbouring fields of a lane's record. records.cpp explains why.
#pragma once

#include "device_sim/codegen/lower/lower.h"

namespace mppasim::codegen {

/// On a load or store of a vector: each element is an access of its own, with the next site.
constexpr llvm::StringLiteral recordMetadata = "mppa.record";

/// Only for lockstep code. The first site of each record takes the record's size, so the layout no
/// longer suits an engine. `mayMergePaged` unless the engine needs each access's site or time.
void mergeRecords(LoweredKernel& kernel, const WaveMapping& wave, bool mayMergePaged);

} // namespace mppasim::codegen
