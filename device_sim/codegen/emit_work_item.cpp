// Code for the fibers engine keeps the lowered kernel's control flow and arithmetic, and expands
// each op where it stands. An access is inline if it is in bounds and the PE's `PageHints` have its
// page. Otherwise the engine gives the address, which is a harmless one if the access is out of
// bounds.
#include "device_sim/codegen/emit.h"

#include <llvm/IR/InstIterator.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

class WorkItemEmitter {
public:
  explicit WorkItemEmitter(HostBuilder& builder) : b_(builder), onlyLane_(builder.getInt32(1)) {}

  /// Emits what `call` stands for, and gives its value if it has one.
  Value* expand(CallInst& call) {
    const SmallVector<Value*> operands(call.args());
    const std::optional<Op> op = opOf(call);
    if (!op)
      return b_.callSleef(call, operands);
    switch (*op) {
    case Op::Query:
    case Op::Argument:
    case Op::RegionField: return b_.fixedOp(call, operands);
    case Op::Load: return b_.CreateAlignedLoad(call.getType(), locate(call), Align(1));
    case Op::Store: b_.CreateAlignedStore(operands[3], locate(call), Align(1)); break;
    case Op::Serve: return serve(call);
    case Op::Charge:
      b_.charge(operands[0]);
      b_.countBlock(call, onlyLane_);
      break;
    case Op::Barrier:
      b_.publishCycles();
      b_.callBack(offsetof(Callbacks, barrier), b_.getVoidTy(),
                  {operands[0], onlyLane_, operands[1]});
      break;
    case Op::Meet:
      b_.publishCycles();
      return b_.meet(call, onlyLane_, operands[1], b_.CreateZExt(operands[2], b_.getInt32Ty()));
    case Op::BackEdge: b_.backEdge(call, onlyLane_, [&] { b_.publishCycles(); }); break;
    case Op::Yield:
      b_.unlessLikely(b_.CreateNot(operands[1]), [&] {
        b_.publishCycles();
        b_.checkpoint(call, onlyLane_);
      });
      break;
    }
    return nullptr;
  }

private:
  Value* serve(CallInst& op) {
    for (const auto [row, cell] : enumerate(drop_begin(op.args())))
      b_.writeRow(row, cell);
    b_.publishCycles();
    b_.serve(op, onlyLane_);
    return b_.readRow(0, b_.getInt64Ty());
  }

  /// The host address for a load or store, after the tests for bounds and residency.
  Value* locate(CallInst& access) {
    const Site& site = b_.siteOf(access);
    Value* region = access.getArgOperand(1);
    Value* offset = access.getArgOperand(2);
    const auto resolve = [&] {
      if (site.kind == SiteKind::Store && site.granule < site.value.size())
        b_.writeRow(0, access.getArgOperand(3));
      if (b_.timesAccesses())
        b_.publishCycles();
      return b_.callBack(offsetof(Callbacks, resolve), b_.getPtrTy(),
                         {access.getArgOperand(0), region, offset});
    };
    if (site.space == Space::Any || (site.space == Space::Private && !isa<ConstantInt>(region)))
      return resolve();

    Value* usual = b_.CreateICmpULT(offset, b_.offsetLimit(region, site.value.size()));
    if (b_.isPaged(site))
      usual = b_.CreateAnd(usual, isHinted(site, region, offset));
    Value* direct = b_.CreatePtrAdd(baseOf(site, region), offset);
    b_.countAccess(access, region, b_.CreateZExt(usual, b_.getInt32Ty()));

    BasicBlock* before = b_.GetInsertBlock();
    Instruction* resolved = nullptr;
    b_.unlessLikely(usual, [&] { resolved = cast<Instruction>(resolve()); });
    PHINode* address = b_.CreatePHI(b_.getPtrTy(), 2);
    address->addIncoming(direct, before);
    address->addIncoming(resolved, resolved->getParent());
    return address;
  }

  Value* baseOf(const Site& site, Value* region) {
    if (site.space != Space::Private)
      return b_.regionData(region);
    const RegionInfo& variable = b_.layout().regions[cast<ConstantInt>(region)->getZExtValue()];
    return b_.CreatePtrAdd(b_.fixedField(b_.getPtrTy(), offsetof(WaveState, privateMemory)),
                           b_.getInt64(variable.offset));
  }

  /// Looks for the last byte's page in the first byte's slot, so an access that crosses a
  /// boundary never matches.
  Value* isHinted(const Site& site, Value* region, Value* offset) {
    Type* page = b_.getInt32Ty();
    Value* first =
        b_.CreateAdd(b_.regionField(b_.getInt64Ty(), region, offsetof(Region, pagedAt)), offset);
    Value* last = b_.CreateAdd(first, b_.getInt64(site.value.size() - 1));
    Value* hints =
        b_.CreatePtrAdd(b_.fixedField(b_.getPtrTy(), offsetof(WaveState, hints)),
                        b_.getInt64(site.kind == SiteKind::Store ? offsetof(PageHints, writable)
                                                                 : offsetof(PageHints, readable)));
    Value* slot = b_.CreateGEP(page, hints, b_.CreateAnd(b_.pageOf(first), PageHints::slots - 1));
    return b_.CreateICmpEQ(b_.CreateLoad(page, slot), b_.CreateTrunc(b_.pageOf(last), page));
  }

  HostBuilder& b_;
  Value* onlyLane_;
};

} // namespace

void emitWorkItem(HostBuilder& builder, Function& kernel) {
  // From last to first, so that splitting a long block moves each instruction only once.
  const auto backwards = to_vector(reverse(to_vector(make_pointer_range(instructions(kernel)))));
  builder.CreateBr(&kernel.getEntryBlock());
  builder.entry().splice(builder.entry().end(), &kernel);

  WorkItemEmitter emitter(builder);
  for (Instruction* instruction : backwards) {
    if (isa<ReturnInst>(instruction)) {
      builder.SetInsertPoint(instruction);
      builder.publishCycles();
    }
    if (!opOf(*instruction) && primitiveOf(*instruction) != Primitive::Sleef)
      continue;

    BasicBlock* head = instruction->getParent();
    BasicBlock* tail = head->splitBasicBlock(instruction);
    head->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(head);
    builder.SetCurrentDebugLocation(instruction->getDebugLoc());
    if (Value* value = emitter.expand(*cast<CallInst>(instruction)))
      instruction->replaceAllUsesWith(value);
    builder.CreateBr(tail);
    instruction->eraseFromParent();
  }
}

} // namespace mppasim::codegen
