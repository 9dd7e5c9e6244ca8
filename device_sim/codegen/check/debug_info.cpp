// What diagnostics and debuggers get from a checked kernel's debug information.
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

std::vector<std::pair<DIFile*, StringRef>> sourceTextsOf(const Module& module) {
  std::vector<std::pair<DIFile*, StringRef>> texts;
  if (const NamedMDNode* list = module.getNamedMetadata(abi::as_written::sourcesMetadata))
    for (const MDNode* entry : list->operands())
      texts.emplace_back(cast<DIFile>(entry->getOperand(0)),
                         cast<MDString>(entry->getOperand(1))->getString());
  return texts;
}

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

  /// Stores what the record says of its variable, at the builder's place.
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

SourceLine sourceLineAt(const DILocation& location, const Module& module) {
  SourceLine source{location.getFilename().str(), location.getLine(), location.getColumn()};
  for (auto [file, text] : sourceTextsOf(module)) {
    if (file != location.getFile())
      continue;
    for (unsigned line = 1; line < source.line && !text.empty(); ++line)
      text = text.split('\n').second;
    source.text = text.split('\n').first;
  }
  return source;
}

void declareStaticVariables(Function& kernel) {
  DISubprogram* scope = kernel.getSubprogram();
  if (!scope)
    return;
  DIBuilder debug(*kernel.getParent());
  for (GlobalVariable& variable : kernel.getParent()->globals()) {
    SmallVector<DIGlobalVariableExpression*> descriptions;
    variable.getDebugInfo(descriptions);
    if (descriptions.empty() || none_of(variable.users(), IsaPred<Instruction>))
      continue;
    const DIGlobalVariable& declared = *descriptions.front()->getVariable();
    if (!declared.getName().empty())
      debug.insertDeclare(&variable,
                          debug.createAutoVariable(scope, declared.getName(), declared.getFile(),
                                                   declared.getLine(), declared.getType()),
                          debug.createExpression(),
                          DILocation::get(kernel.getContext(), scope->getLine(), 0, scope),
                          &*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  }
  scope->getUnit()->replaceGlobalVariables({});
}

void exposeVariables(HostBuilder& builder, Function& kernel) {
  const IRBuilderBase::InsertPointGuard guard(builder);
  builder.entry().setSubprogram(kernel.getSubprogram());
  const DominatorTree dominators(kernel);
  VariableSlots slots(builder);
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(kernel)))) {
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
