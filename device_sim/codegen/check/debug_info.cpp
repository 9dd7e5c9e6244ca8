// Lets a debugger on the host show a checked kernel's variables and source.
//
// A variable's value may be in a register, and a pointer holds an address of the simulated device.
// So each of LLVM's debug records becomes a volatile store to a slot on the host's stack, with
// pointers translated on the way, and the slot is declared as the variable.
#include "device_sim/codegen/check/check_calls.h"
#include "device_sim/codegen/check/instrument.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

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
      : b_(builder), debug_(*builder.entry().getParent()) {}

  /// Stores what the record says of its variable, at the insertion point.
  void follow(const DbgVariableRecord& record, Value* value) {
    if (value->getType()->isPointerTy())
      value = callCheck(b_, offsetof(CheckState, hostAddress), b_.getPtrTy(),
                        b_.CreatePtrToInt(value, b_.getInt64Ty()));
    AllocaInst*& slot = slots_[DebugVariable(&record)];
    if (!slot) {
      slot = b_.newVariable(value->getType());
      // A variable that lives in memory is found through its address.
      SmallVector<std::uint64_t> steps;
      if (record.isAddressOfVariable())
        steps.push_back(dwarf::DW_OP_deref);
      debug_.insertDeclare(slot, record.getVariable(), debug_.createExpression(steps),
                           record.getDebugLoc(), slot->getNextNode());
    }
    if (slot->getAllocatedType() == value->getType())
      b_.CreateStore(value, slot, /*isVolatile=*/true);
  }

private:
  HostBuilder& b_;
  DIBuilder debug_;
  DenseMap<DebugVariable, AllocaInst*> slots_;
};

} // namespace

void exposeVariables(HostBuilder& builder, Function& kernel) {
  const IRBuilderBase::InsertPointGuard guard(builder);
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
      if (!record->isKillLocation() && !record->hasArgList() && isWholeVariable(*record) &&
          dominators.dominates(record->getVariableLocationOp(0), instruction))
        slots.follow(*record, record->getVariableLocationOp(0));
      record->deleteRecord();
    }
  }
}

void exposeSources(Module& module, const std::filesystem::path& folder) {
  if (folder.empty())
    return;
  enum : std::uint8_t { NameOperand, DirectoryOperand };
  LLVMContext& context = module.getContext();
  for (const auto& [file, text] : sourceTextsOf(module)) {
    // The directory is a hash of the text. The name may have come from `#line`, and be anything.
    const std::filesystem::path directory =
        folder / std::filesystem::path(file->getDirectory().str()).filename();
    const std::string name = std::filesystem::path(file->getFilename().str()).filename();
    std::error_code ignored;
    std::filesystem::create_directories(directory, ignored);
    std::ofstream(directory / name) << std::string_view(text);
    file->replaceOperandWith(NameOperand, MDString::get(context, name));
    file->replaceOperandWith(DirectoryOperand, MDString::get(context, directory.string()));
  }
}

} // namespace mppasim::codegen
