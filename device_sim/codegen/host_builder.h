// What both engines' code generators need to build a kernel's entry point.
#pragma once

#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"
#include "device_sim/support/host_cpu.h"

#include <llvm/IR/IRBuilder.h>

namespace mppasim::codegen {

constexpr const char* entryName = "mppasim.kernel";

/// Adds a `KernelEntry` to the kernel's module and starts building in its first block.
class HostBuilder : public llvm::IRBuilder<> {
public:
  HostBuilder(LoweredKernel& kernel, const config::Device& device, bool isDetailed);

  [[nodiscard]] const KernelLayout& layout() const { return layout_; }
  [[nodiscard]] llvm::Function& entry() const { return *entry_; }
  /// The smallest that the code must suit.
  [[nodiscard]] Bytes pageSize() const { return pageSize_; }
  [[nodiscard]] const Site& siteOf(const llvm::CallInst& op) const {
    return layout_.sites[constantOperand(op, 0)];
  }

  llvm::BasicBlock* newBlock(const llvm::Twine& name = "");
  /// A variable that starts as zero, and that the optimiser will turn into SSA values.
  llvm::AllocaInst* newVariable(llvm::Type* type);
  llvm::Value* read(llvm::AllocaInst* variable);
  void branchLikely(llvm::Value* condition, llvm::BasicBlock* usual, llvm::BasicBlock* rare);
  /// Emits `rare` in a cold block that runs unless `condition` holds, and goes on after it.
  void unlessLikely(llvm::Value* condition, llvm::function_ref<void()> rare);

  // Fields of the WaveState, by their offsets.
  llvm::Value* field(std::size_t offset);
  llvm::Value* fixedField(llvm::Type* type, std::size_t offset);
  /// One that differs between the waves of a group.
  llvm::Value* ownField(llvm::Type* type, std::size_t offset);
  /// From now on, `ownField` reads the state that this variable points to.
  void followWave(llvm::AllocaInst* wave) { wave_ = wave; }
  llvm::Value* regionField(llvm::Type* type, llvm::Value* region, llvm::Value* offset);
  llvm::Value* regionField(llvm::Type* type, llvm::Value* region, std::size_t offset);
  llvm::Value* regionData(llvm::Value* region) {
    return regionField(getPtrTy(), region, offsetof(Region, data));
  }
  llvm::Value* scratchRow(unsigned row);
  void writeRow(unsigned row, llvm::Value* value) {
    CreateAlignedStore(value, scratchRow(row), llvm::Align(alignof(ScratchRow)));
  }
  llvm::Value* readRow(unsigned row, llvm::Type* type) {
    return CreateAlignedLoad(type, scratchRow(row), llvm::Align(alignof(ScratchRow)));
  }
  /// Calls the member of Callbacks at `offset`, with the state before the other arguments.
  llvm::Value* callBack(std::size_t offset, llvm::Type* result,
                        llvm::ArrayRef<llvm::Value*> arguments);
  llvm::CallInst* callWithState(llvm::Value* callee, llvm::Type* result,
                                llvm::ArrayRef<llvm::Value*> arguments);

  /// Gives the offset of room for a value in `WaveState::spills`.
  Bytes reserveSpill(llvm::Type* type);
  [[nodiscard]] Bytes spillSize() const { return spillSize_; }

  /// Query, Argument and RegionField, for a single work-item or the first lane.
  llvm::Value* fixedOp(const llvm::CallInst& op, llvm::ArrayRef<llvm::Value*> operands);
  /// An access of `size` bytes is in bounds if its offset is below this.
  llvm::Value* offsetLimit(llvm::Value* region, Bytes size);
  llvm::Value* pageOf(llvm::Value* pagedAt);

  void charge(llvm::Value* cycles);
  /// Gives the cycles counted so far, and counts on from zero.
  llvm::Value* takeCycles();
  void publishCycles();
  /// Whether the engine must know the time when an access calls it.
  [[nodiscard]] bool timesAccesses() const {
    return isDetailed_ || layout_.hasPrefetches || layout_.timesAccesses;
  }
  /// Whether the engine must hear of an access to pages that the PE doesn't hold.
  [[nodiscard]] bool isPaged(const Site& site) const { return layout_.isPaged(site.space); }
  /// In detailed code, counts the lanes of a global access that the engine won't be asked to do.
  void countAccess(const llvm::CallInst& op, llvm::Value* region, llvm::Value* mask,
                   llvm::Value* times = nullptr);
  /// In detailed code, counts the lanes that run the block of an Op::Charge.
  void countBlock(const llvm::Instruction& charge, llvm::Value* mask, llvm::Value* times = nullptr);

  /// Calls the engine for an Op::Serve. After a slow one, the next back edge has a checkpoint.
  void serve(const llvm::CallInst& op, llvm::Value* mask);
  llvm::Value* meet(const llvm::CallInst& op, llvm::Value* mask, llvm::Value* flags,
                    llvm::Value* votes);
  /// Calls the engine's checkpoint, and returns from the kernel if that says so.
  void checkpoint(const llvm::CallInst& op, llvm::Value* mask);
  /// Every so many iterations, calls `publish` and the checkpoint.
  void backEdge(const llvm::CallInst& op, llvm::Value* mask, llvm::function_ref<void()> publish);
  /// For iterations of a loop that bypass `backEdge`: how many there may be, and that they have
  /// been.
  llvm::Value* iterationsBeforeCheckpoint();
  void countIterations(llvm::Value* iterations);

  /// The SLEEF function behind a Primitive::Sleef, for a scalar or vector `type`.
  llvm::Value* callSleef(const llvm::CallInst& primitive, llvm::ArrayRef<llvm::Value*> arguments);

private:
  /// A field's offset in Region, and the size of the access that it is adjusted for.
  using RegionFact = std::pair<std::size_t, Bytes>;

  void countLanes(std::size_t counts, llvm::Value* index, llvm::Value* mask, llvm::Value* times);
  llvm::Value* loadFixed(llvm::Type* type, llvm::Value* address);
  /// For a constant region, emits at the kernel's start. The optimiser leaves such values in loops.
  llvm::Value* onceForRegion(llvm::Value* region, RegionFact fact,
                             llvm::function_ref<llvm::Value*()> emit);

  const KernelLayout& layout_;
  Bytes pageSize_;
  bool isDetailed_;
  llvm::Function* entry_;
  llvm::DenseMap<std::pair<llvm::Value*, RegionFact>, llvm::Value*> regionFacts_;
  llvm::Instruction* lastRegionFact_ = nullptr;
  llvm::AllocaInst* wave_ = nullptr;
  Bytes spillSize_ = 0;
  llvm::AllocaInst* cycles_ = nullptr;
  llvm::AllocaInst* iterationsLeft_ = nullptr;
  std::uint32_t iterationsPerCheckpoint_;
};

/// Lanes count cycles in 32 bits between checkpoints, so one pass through the code must fit.
constexpr Cycles mostCyclesPerPass = Cycles{1} << 30;

} // namespace mppasim::codegen
