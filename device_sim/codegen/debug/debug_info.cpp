// Lets a debugger on the host show a kernel's variables and source.
//
// A variable's value may be in a register, and a pointer holds an address of the simulated device.
// So each of LLVM's debug records becomes a volatile store to a slot in the wave's spills, with
// pointers translated on the way, and the slot is declared as the variable. The debugger finds the
// slots through the first word of the spills, so by changing that it can look at another work-item.
#include "device_sim/codegen/debug/debugging.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/MemoryBuffer.h>

#include <fstream>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// For this target, Clang names an address space in every expression. The host has only one.
bool isWholeVariable(const DbgVariableRecord& record) {
  unsigned space = 0;
  const DIExpression* rest = DIExpression::extractAddressClass(record.getExpression(), space);
  return rest == nullptr || rest->getNumElements() == 0;
}

class VariableSlots {
public:
  explicit VariableSlots(HostBuilder& builder)
      : b_(builder), debug_(*builder.entry().getParent()),
        spills_(builder.fixedField(builder.getPtrTy(), offsetof(WaveState, spills))),
        anchor_(builder.newVariable(builder.getPtrTy())) {
    b_.reserveSpill(b_.getPtrTy());
  }

  /// Stores what the record says of its variable, at the insertion point.
  void follow(const DbgVariableRecord& record, Value* value) {
    if (value->getType()->isPointerTy())
      value = b_.callBack(offsetof(Callbacks, hostAddress), b_.getPtrTy(),
                          b_.CreatePtrToInt(value, b_.getInt64Ty()));
    auto& [offset, type] = slots_[DebugVariable(&record)];
    if (type == nullptr) {
      type = value->getType();
      offset = b_.reserveSpill(type);
      SmallVector<std::uint64_t> steps{dwarf::DW_OP_deref, dwarf::DW_OP_deref,
                                       dwarf::DW_OP_plus_uconst, offset};
      // A variable that lives in memory is found through its address.
      if (record.isAddressOfVariable())
        steps.push_back(dwarf::DW_OP_deref);
      debug_.insertDeclare(anchor_, record.getVariable(), debug_.createExpression(steps),
                           record.getDebugLoc(), anchor_->getNextNode());
    }
    if (type == value->getType())
      b_.CreateAlignedStore(value, b_.CreatePtrAdd(spills_, b_.getInt64(offset)), Align(1), true);
  }

  /// At the insertion point, once all slots are known.
  void clear() {
    b_.CreateMemSet(spills_, b_.getInt8(0), b_.spillSize(), Align(1));
    b_.CreateStore(spills_, spills_);
    b_.CreateStore(spills_, anchor_, /*isVolatile=*/true);
  }

private:
  HostBuilder& b_;
  DIBuilder debug_;
  Value* spills_;
  AllocaInst* anchor_;
  DenseMap<DebugVariable, std::pair<Bytes, Type*>> slots_;
};

/// Whether the user's own file is still there as it was compiled.
bool isAtHand(const std::filesystem::path& file, StringRef text) {
  const auto contents = MemoryBuffer::getFile(file.string());
  return contents && (*contents)->getBuffer().trim() == text.trim();
}

} // namespace

void exposeVariables(HostBuilder& builder, Function& kernel) {
  const IRBuilderBase::InsertPoint start = builder.saveIP();
  builder.entry().setSubprogram(kernel.getSubprogram());
  const DominatorTree dominators(kernel);
  VariableSlots slots(builder);
  for (Instruction* instruction : allInstructionsOf(kernel)) {
    // Inserting an instruction takes over the records at its place, so they are taken out first.
    SmallVector<DbgVariableRecord*> records;
    for (DbgVariableRecord& record : filterDbgVars(instruction->getDbgRecordRange()))
      records.push_back(&record);
    for (DbgVariableRecord* record : records)
      record->removeFromParent();
    for (DbgVariableRecord* record : records) {
      builder.SetInsertPoint(instruction);
      builder.SetCurrentDebugLocation({}); // Or the next line would seem to start here.
      if (!record->isKillLocation() && !record->hasArgList() && isWholeVariable(*record) &&
          dominators.dominates(record->getVariableLocationOp(0), instruction))
        slots.follow(*record, record->getVariableLocationOp(0));
      record->deleteRecord();
    }
  }
  builder.restoreIP(start);
  builder.SetCurrentDebugLocation({});
  slots.clear();
}

void exposeSources(Module& module, const std::filesystem::path& folder) {
  if (folder.empty())
    return;
  enum : std::uint8_t { NameOperand, DirectoryOperand };
  LLVMContext& context = module.getContext();
  for (const auto& [file, text] : sourceTextsOf(module)) {
    // The name may have come from `#line`, and be anything. The directory is a hash of the text.
    std::error_code ignored;
    std::filesystem::path path = std::filesystem::absolute(file->getFilename().str(), ignored);
    if (!isAtHand(path, text)) {
      path =
          folder / std::filesystem::path(file->getDirectory().str()).filename() / path.filename();
      std::filesystem::create_directories(path.parent_path(), ignored);
      std::ofstream(path) << std::string_view(text);
    }
    file->replaceOperandWith(NameOperand, MDString::get(context, path.filename().string()));
    file->replaceOperandWith(DirectoryOperand, MDString::get(context, path.parent_path().string()));
  }
}

} // namespace mppasim::codegen
