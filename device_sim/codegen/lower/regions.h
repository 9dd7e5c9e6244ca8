// Gives each of a kernel's parameters and variables a region.
#pragma once

#include "device_sim/codegen/codegen.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Function.h>

namespace mppasim::codegen {

/// From a parameter, alloca or global variable to its index in `KernelLayout::regions`.
using RegionIndex = llvm::MapVector<llvm::Value*, std::uint32_t>;

/// From a variable to its index in `ProgramData::variables`.
using VariableIndex = llvm::MapVector<llvm::GlobalVariable*, std::uint32_t>;

VariableIndex indexProgramVariables(llvm::Module& module);

/// What messages call a parameter or variable.
std::string sourceName(const llvm::Value& variable);

/// Also fills in `KernelLayout::argumentOffsets`.
RegionIndex assignRegions(llvm::Function& kernel, KernelLayout& layout);

} // namespace mppasim::codegen
