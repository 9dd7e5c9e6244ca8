// Turns a kernel's device IR into the lowered IR that both engines start from. Whatever affects
// results, counts or time is settled here, so that the engines can't disagree on it.
#pragma once

#include "device_sim/codegen/code_kind.h"
#include "device_sim/codegen/ir_stages.h"
#include "device_sim/model/code_profile.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <memory>
#include <string_view>

namespace llvm {
class LoopInfo;
} // namespace llvm

namespace mppasim::codegen {

/// On a load or store: its `Site::isIndirect`.
constexpr llvm::StringLiteral indirectMetadata = "mppa.indirect";
/// On one Op::Charge of each block: the block's index in `model::CodeProfile::blocks`.
constexpr llvm::StringLiteral blockMetadata = "mppa.block";

/// The function is reducible, has one return and no switches, and its loops are in simplified and
/// LCSSA form. It can't trap and holds no undef or poison.
struct LoweredKernel {
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  llvm::Function* function = nullptr;
  KernelLayout layout;
};

/// The program's variables, and its functions without their bodies yet. Throws CodegenError.
std::unique_ptr<llvm::Module> readLazily(std::string_view deviceIr, llvm::LLVMContext& context);

/// For checking, it takes the kernel as written if the program has that. Throws CodegenError.
LoweredKernel lowerKernel(std::string_view deviceIr, std::string_view name,
                          const config::Device& device, Checking checking, IrStages stages,
                          const Specialization& specialization = {});

/// Throws CodegenError.
model::CodeProfile readAndProfile(std::string_view deviceIr, std::string_view name,
                                  const config::Device& device, Checking checking);

// The passes, in their order. Each one's file explains it.

/// Leaves plain loads and stores as the only way to move data, and simplifies the control flow.
/// Gives the function that stands for the kernel from then on.
llvm::Function& normalize(llvm::Function& original, bool keepsDeadCode);
/// For debuggers: has the kernel's `__local` and program-scope variables follow their regions.
void declareStaticVariables(llvm::Function& kernel);
/// Inserts Op::Charge for the cycles that each block takes.
void chargeCycles(llvm::Function& kernel, const config::Device& device, KernelLayout& layout);
void markIndirect(llvm::Function& kernel, const llvm::LoopInfo& loops);
/// Of a normalized kernel that starts at `start`. It has the blocks that `chargeCycles` numbers.
model::CodeProfile profileCode(llvm::Function& kernel, const config::Device& device,
                               const SourceLine& start);
/// Gives each loop an Op::BackEdge, and an Op::Yield if it may wait for another work-item.
void markLoops(llvm::Function& kernel, KernelLayout& layout);
/// Replaces variables, parameters, memory instructions and primitives with ops.
void lowerToOps(llvm::Function& kernel, KernelLayout& layout);
/// Gives an access that may go to several spaces a copy for each region.
void splitByRegion(llvm::Function& kernel, KernelLayout& layout);
/// Gives loops with meetings a `SiteKind::Rejoin`, and sets `Site::rank`.
void orderMeetings(llvm::Function& kernel, KernelLayout& layout);
/// Leaves only such arithmetic on halves as every host rounds correctly.
void widenHalves(llvm::Function& kernel);
/// Gives all arithmetic a result, the same on every host.
void defineArithmetic(llvm::Function& kernel);
/// Gives the NaNs that arithmetic makes the same bits on every host.
void canonicalizeNans(llvm::Function& kernel);
/// Folds away what depends on the formats of images and on samplers.
void specialize(llvm::Function& kernel, const Specialization& known);
/// Sets `RegionInfo::isOnlyAddedTo`.
void markSums(const llvm::Function& kernel, KernelLayout& layout);
/// Sets `RegionInfo::isOnlyRead`.
void markInputs(const llvm::Function& kernel, KernelLayout& layout);
/// For checking: lists the unset scalars, and adds a last site for the kernel's own first line.
void completeCheckedLayout(const llvm::Function& kernel, KernelLayout& layout);

/// All edges but back edges go forward, and each loop is contiguous.
std::vector<llvm::BasicBlock*> orderBlocks(llvm::Function& kernel);
/// Adds a site for the line that `instruction` came from, and gives its index.
llvm::ConstantInt* addSite(KernelLayout& layout, Site site, llvm::Instruction& instruction);
/// Sets `Site::pieces` of the site that the load or store will get.
void notePieces(llvm::Instruction& access, unsigned pieces);
/// Whether this is the value of a scalar variable that hasn't been set, in a kernel as written.
bool standsForUnset(const llvm::Instruction& instruction);

} // namespace mppasim::codegen
