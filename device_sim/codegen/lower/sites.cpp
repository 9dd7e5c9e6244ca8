// Tells the engines and the checker where a kernel's sites and variables are in its source.
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"

#include <llvm/IR/DIBuilder.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

constexpr StringLiteral piecesMetadata = "mppa.pieces";

/// Optimisation leaves some instructions without a line; a neighbour's is the best guess.
const DILocation* nearestLocation(const Instruction& instruction) {
  for (const Instruction* i = &instruction; i; i = i->getNextNode())
    if (hasLine(*i))
      return i->getDebugLoc();
  for (const Instruction* i = &instruction; i; i = i->getPrevNode())
    if (hasLine(*i))
      return i->getDebugLoc();
  return nullptr;
}

/// Only the slot for a function's result has no name.
std::string nameOfUnset(StringRef name) {
  return name.empty() ? "a function that ended without a result" : ("'" + name + "'").str();
}

bool screenFollows(const Instruction& instruction, const KernelLayout& layout) {
  using enum as_written::Mark;
  if (opOf(instruction) == Op::Barrier)
    return isa<Constant>(instruction.getOperand(1));
  if (opOf(instruction) != Op::Serve)
    return true;
  const auto& op = cast<CallInst>(instruction);
  const Site& site = layout.sites[constantOperand(op, 0)];
  // These atomics may count as reads.
  if (site.kind == SiteKind::Atomic)
    return site.atomicOp != AtomicOp::Load && site.atomicOp != AtomicOp::CompareExchange;
  return site.kind == SiteKind::Prefetch ||
         (site.kind == SiteKind::Check &&
          is_contained({Decision, Divisor, Index, Birth, Copied, Fence, LibraryBranch, Element,
                        InScope, Iteration},
                       static_cast<as_written::Mark>(constantOperand(op, 1))));
}

} // namespace

ConstantInt* addSite(KernelLayout& layout, Site site, Instruction& instruction) {
  // These are given addresses as plain numbers.
  layout.followsPointers |= is_contained({SiteKind::Printf, SiteKind::AskPe}, site.kind) ||
                            effectOf(instruction) == Effect::Runtime;
  layout.hasSlowServices |= isSlowService(site.kind);
  // The optimiser may have made one wide integer of a `vload4`, but its alignment still tells.
  if (site.kind == SiteKind::Load || site.kind == SiteKind::Store)
    site.granule =
        std::min<Bytes>(site.value.elementSize, getLoadStoreAlignment(&instruction).value());
  const DILocation* location = nearestLocation(instruction);
  site.source =
      location ? SourceLine{location->getFilename().str(), location->getLine()} : layout.source;
  if (layout.isAsWritten && location) {
    site.source.column = location->getColumn();
    for (const auto& [file, text] : sourceTextsOf(*instruction.getModule()))
      if (file == location->getFile())
        site.source.text = lineOfText(text, site.source.line);
  }
  if (const MDNode* role = instruction.getMetadata(as_written::roleMetadata)) {
    site.role = static_cast<as_written::Role>(
        mdconst::extract<ConstantInt>(role->getOperand(0))->getZExtValue());
    site.alignment = getLoadStoreAlignment(&instruction).value();
  }
  if (const MDNode* pieces = instruction.getMetadata(piecesMetadata))
    site.pieces = mdconst::extract<ConstantInt>(pieces->getOperand(0))->getZExtValue();
  site.isIndirect = instruction.hasMetadata(indirectMetadata);
  layout.sites.push_back(std::move(site));
  return ConstantInt::get(Type::getInt32Ty(instruction.getContext()), layout.sites.size() - 1);
}

void notePieces(Instruction& access, unsigned pieces) {
  LLVMContext& context = access.getContext();
  if (pieces > 1)
    access.setMetadata(piecesMetadata,
                       MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(
                                                Type::getInt32Ty(context), pieces))));
}

bool standsForUnset(const Instruction& instruction) {
  return isa<FreezeInst>(instruction) && instruction.getName().contains(as_written::unsetSuffix);
}

void completeCheckedLayout(const Function& kernel, KernelLayout& layout) {
  for (const Instruction& instruction : instructions(kernel)) {
    if (standsForUnset(instruction))
      layout.unsetVariables.push_back(nameOfUnset(instruction.getName().split('.').first));
    else if (opOf(instruction) == Op::Serve && instruction.use_empty())
      layout.sites[constantOperand(cast<CallInst>(instruction), 0)].isResultUsed = false;
  }
  layout.hasAtomics =
      is_contained(map_range(layout.sites, std::mem_fn(&Site::kind)), SiteKind::Atomic);
  layout.canBeScreened =
      layout.isAsWritten && !layout.mayWait && !layout.hasMeetings && !layout.followsPointers &&
      none_of(layout.regions, std::mem_fn(&RegionInfo::isInternal)) &&
      all_of(instructions(kernel),
             [&](const Instruction& step) { return screenFollows(step, layout); });
  layout.sites.push_back({.kind = SiteKind::Check, .source = layout.source});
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

} // namespace mppasim::codegen
