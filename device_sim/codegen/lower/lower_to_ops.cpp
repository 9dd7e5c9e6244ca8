// Replaces all that touches memory or the device with the ops of ops.h, which each engine expands.
//
// Each access gets a site, which keeps what is known before the run, and takes its pointer as the
// region and offset that Provenance computes. Here `p` is region 1 and the store is site 0:
//
//     store i32 7, ptr addrspace(1) %p
//  => call void @mppa.op.store.void(i32 0, i32 1, i64 0, i32 7)
//
// Atomics, `printf` and the table's services become an Op::Serve, with 64-bit operands.
#include "device_sim/abi/instruction_set.h"
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"
#include "device_sim/codegen/lower/provenance.h"
#include "device_sim/codegen/lower/regions.h"

#include <llvm/IR/InstVisitor.h>

#include <map>

namespace mppasim::codegen {

using namespace llvm;

namespace {

ValueLayout layoutOf(Type* type) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return {type->isPointerTy() ? 8 : std::max(type->getScalarSizeInBits() / 8, 1U),
          vector ? vector->getNumElements() : 1, type->isFPOrFPVectorTy()};
}

/// Each visit gives the value that replaces the instruction, or null to keep it.
class OpLowering : public InstVisitor<OpLowering, Value*> {
public:
  OpLowering(Function& kernel, const RegionIndex& regions, Provenance& provenance,
             KernelLayout& layout)
      : builder_(kernel.getContext()), dataLayout_(kernel.getDataLayout()), regions_(regions),
        provenance_(provenance), layout_(layout) {}

  Value* lower(Instruction& instruction) {
    // A binary that an earlier release built may have one.
    if (const std::string obstacle = obstacleTo(instruction); !obstacle.empty())
      throw CodegenError(obstacle);
    builder_.SetInsertPoint(&instruction);
    current_ = &instruction;
    return visit(instruction);
  }

  /// A private variable is sliced by its largest elements, which makes an index that all lanes
  /// share into one vector access.
  void slicePrivateVariables() {
    for (const auto [region, size] : largestPrivateElements_)
      layout_.regions[region].slice = size;
  }

  static Value* visitInstruction(Instruction& /*other*/) { return nullptr; }

  Value* visitLoadInst(LoadInst& load) {
    Type* type = load.getType();
    if (load.isAtomic())
      return atomic(AtomicOp::Load, load.getPointerOperand(), Constant::getNullValue(type));
    Type* stored = storedType(type);
    Value* loaded = createOp(builder_, Op::Load, stored,
                             access(SiteKind::Load, load.getPointerOperand(), stored));
    return reinterpret(loaded, type);
  }

  Value* visitStoreInst(StoreInst& store) {
    Value* value = store.getValueOperand();
    if (store.isAtomic())
      return atomic(AtomicOp::Exchange, store.getPointerOperand(), value);
    value = reinterpret(value, storedType(value->getType()));
    SmallVector<Value*> operands =
        access(SiteKind::Store, store.getPointerOperand(), value->getType());
    operands.push_back(value);
    return createOp(builder_, Op::Store, builder_.getVoidTy(), operands);
  }

  Value* visitAtomicRMWInst(AtomicRMWInst& update) {
    return atomic(atomicOpOf(update).value(), update.getPointerOperand(), update.getValOperand());
  }

  Value* visitAtomicCmpXchgInst(AtomicCmpXchgInst& swap) {
    Value* expected = swap.getCompareOperand();
    Value* old = atomic(AtomicOp::CompareExchange, swap.getPointerOperand(),
                        swap.getNewValOperand(), expected);
    Value* result = builder_.CreateInsertValue(Constant::getNullValue(swap.getType()), old, 0);
    return builder_.CreateInsertValue(result, builder_.CreateICmpEQ(old, expected), 1);
  }

  Value* visitCallInst(CallInst& call) {
    if (isArithmetic(call) || opOf(call))
      return nullptr;
    SmallVector<Value*> operands(call.args());
    switch (const Primitive primitive = primitiveOf(call)) {
#define QUERY(id, name)                                                                            \
  case Primitive::id: return query(Query::id, call);
#define SERVICE(id, ...)                                                                           \
  case Primitive::id: return serve({.kind = SiteKind::id}, operands);
#include "device_sim/abi/primitives.def"
    case Primitive::GlobalId: return globalId(call);
    case Primitive::Printf: return lowerPrintf(call);
    case Primitive::Sleef: return nullptr;
    case Primitive::SpaceOf: return addressSpaceOf(operands[0]);
    case Primitive::AtomicTake: return atomic(AtomicOp::Take, operands[0], operands[1]);
    case Primitive::ImageField: {
      Value* field = builder_.CreateMul(toCell(operands[1]), builder_.getInt64(8));
      return imageField(call,
                        builder_.CreateAdd(field, builder_.getInt64(offsetof(Region, image))));
    }
    case Primitive::ImagePixels:
      return builder_.CreateIntToPtr(imageField(call, builder_.getInt64(offsetof(Region, address))),
                                     call.getType());
    case Primitive::Barrier:
      layout_.hasBarriers = true;
      return createOp(builder_, Op::Barrier, builder_.getVoidTy(),
                      {site({.kind = SiteKind::Barrier}), operands[0]});
    case Primitive::Meet:
      layout_.hasMeetings = true;
      return createOp(builder_, Op::Meet, builder_.getInt64Ty(),
                      {site({.kind = SiteKind::Meeting}), operands[0], operands[1]});
    case Primitive::CopyLineIn:
    case Primitive::CopyLineOut:
      operands.append(6, builder_.getInt64(1)); // A box of one line and one plane.
      return serve(
          {.kind = primitive == Primitive::CopyLineIn ? SiteKind::CopyIn : SiteKind::CopyOut},
          operands);
    case Primitive::Handle: // Earlier passes have replaced these.
    case Primitive::SamplerInitializer:
    case Primitive::GroupScratch:
    case Primitive::SubGroupScratch:
    case Primitive::None: break;
    }
    throw CodegenError("the kernel calls '" + calleeNameOf(call).str() +
                       "', which the device doesn't have");
  }

private:
  /// Asks in the dimension that `call` names.
  Value* query(Query what, const CallInst& call) {
    const StringRef axis = familyMemberOf(call);
    const unsigned dimension = axis == "z" ? 2 : axis == "y" ? 1 : 0;
    return createOp(builder_, Op::Query, builder_.getInt64Ty(),
                    {builder_.getInt32(static_cast<unsigned>(what)), builder_.getInt32(dimension)});
  }

  Value* globalId(const CallInst& call) {
    Value* group = query(Query::GroupId, call);
    Value* first = builder_.CreateMul(group, query(Query::EnqueuedLocalSize, call));
    first = builder_.CreateAdd(first, query(Query::GlobalOffset, call));
    return builder_.CreateAdd(first, query(Query::LocalId, call));
  }

  /// The space of the nearest variable, so that a pointer just before an array belongs to it.
  Value* addressSpaceOf(Value* pointer) {
    constexpr std::uint64_t spacing = std::uint64_t{1} << addressSpacingBits;
    Value* rounded = builder_.CreateAdd(toCell(pointer), builder_.getInt64(spacing / 2));
    Value* nearest = builder_.CreateAnd(rounded, -spacing);
    Value* space = builder_.getInt32(GlobalSpace);
    for (const auto& [root, region] : regions_) {
      const auto* type = dyn_cast<PointerType>(root->getType());
      if (type && is_contained({PrivateSpace, LocalSpace}, type->getAddressSpace()))
        space = builder_.CreateSelect(
            builder_.CreateICmpEQ(nearest, builder_.getInt64(variableAddress(region))),
            builder_.getInt32(type->getAddressSpace()), space);
    }
    return space;
  }

  Value* imageField(CallInst& call, Value* offset) {
    return createOp(builder_, Op::RegionField, builder_.getInt64Ty(),
                    {builder_.CreateTrunc(call.getArgOperand(0), builder_.getInt32Ty()), offset});
  }

  Value* lowerPrintf(CallInst& call) {
    Site printf{.kind = SiteKind::Printf};
    SmallVector<Value*> cells;
    for (Value* argument : call.args()) {
      const ValueLayout value = layoutOf(argument->getType());
      printf.printfArguments.push_back(value);
      for (unsigned i = 0; i < value.elements; ++i)
        cells.push_back(toCell(argument->getType()->isVectorTy()
                                   ? builder_.CreateExtractElement(argument, i)
                                   : argument));
    }
    return builder_.CreateTrunc(serve(std::move(printf), cells), call.getType());
  }

  Value* atomic(AtomicOp op, Value* pointer, Value* value, Value* expected = nullptr) {
    Site site{.kind = SiteKind::Atomic, .value = layoutOf(value->getType()), .atomicOp = op};
    SmallVector<Value*> operands{pointer, toCell(value)};
    if (expected)
      operands.push_back(toCell(expected));
    return reinterpret(serve(std::move(site), operands), value->getType());
  }

  /// A pointer operand takes two cells: its region and its offset.
  Value* serve(Site service, ArrayRef<Value*> operands) {
    SmallVector<Value*> cells{site(std::move(service))};
    for (Value* operand : operands) {
      if (operand->getType()->isPointerTy()) {
        const auto [region, offset] = provenance_.targetOf(operand, *current_).pointer;
        cells.append({toCell(region), offset});
      } else {
        cells.push_back(toCell(operand));
      }
    }
    layout_.sites.back().operandCount = cells.size() - 1;
    needScratchRows(cells.size());
    return createOp(builder_, Op::Serve, builder_.getInt64Ty(), cells);
  }

  SmallVector<Value*> access(SiteKind kind, Value* address, Type* type) {
    const auto [pointer, space] = provenance_.targetOf(address, *current_);
    assert(!type->isAggregateType() && "normalize splits these");
    const ValueLayout value = layoutOf(type);
    needScratchRows(FirstDataRow + value.elements);
    if (const auto* region = dyn_cast<ConstantInt>(pointer.region);
        region && space == Space::Private) {
      unsigned& largest = largestPrivateElements_[region->getZExtValue()];
      largest = std::max(largest, value.elementSize);
    }
    return {site({.kind = kind, .space = space, .value = value}), pointer.region, pointer.offset};
  }

  /// Memory holds elements of 1, 2, 4 or 8 bytes. Any other type is stored as its bytes.
  Type* storedType(Type* type) {
    if (type->isPointerTy())
      return builder_.getInt64Ty();
    const unsigned bits = type->getScalarSizeInBits();
    if (bits >= 8 && bits <= 64 && isPowerOf2_32(bits))
      return type;
    const std::uint64_t size = dataLayout_.getTypeStoreSize(type);
    return size == 1 ? builder_.getInt8Ty()
                     : static_cast<Type*>(FixedVectorType::get(builder_.getInt8Ty(), size));
  }

  /// The same bits in another type, cut off or filled with zeros.
  Value* reinterpret(Value* value, Type* type) {
    if (value->getType() == type)
      return value;
    const auto integerLike = [&](Type* other) {
      return builder_.getIntNTy(dataLayout_.getTypeSizeInBits(other));
    };
    value = builder_.CreateBitOrPointerCast(value, integerLike(value->getType()));
    return builder_.CreateBitOrPointerCast(builder_.CreateZExtOrTrunc(value, integerLike(type)),
                                           type);
  }

  Value* toCell(Value* value) { return reinterpret(value, builder_.getInt64Ty()); }
  Value* site(Site site) { return addSite(layout_, std::move(site), *current_); }
  void needScratchRows(unsigned rows) { layout_.scratchRows = std::max(layout_.scratchRows, rows); }

  IRBuilder<> builder_;
  const DataLayout& dataLayout_;
  const RegionIndex& regions_;
  Provenance& provenance_;
  KernelLayout& layout_;
  Instruction* current_ = nullptr;
  std::map<std::uint64_t, unsigned> largestPrivateElements_;
};

/// Values are read from the argument block, and an image's handle is its region.
void lowerValueParameters(Function& kernel, const RegionIndex& regions,
                          const KernelLayout& layout) {
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstInsertionPt());
  for (Argument& parameter : kernel.args()) {
    if (const std::optional<Bytes> offset = layout.argumentOffsets[parameter.getArgNo()])
      parameter.replaceAllUsesWith(
          createOp(builder, Op::Argument, parameter.getType(), {builder.getInt64(*offset)}));
    else if (!parameter.getType()->isPointerTy())
      parameter.replaceAllUsesWith(builder.getInt64(regions.lookup(&parameter)));
  }
}

} // namespace

void lowerToOps(Function& kernel, KernelLayout& layout) {
  const RegionIndex regions = assignRegions(kernel, layout);
  lowerValueParameters(kernel, regions, layout);
  Provenance provenance(kernel, regions, layout);

  // Nothing is replaced until all is lowered, since provenance refers to the old instructions.
  OpLowering lowering(kernel, regions, provenance, layout);
  std::vector<std::pair<Instruction*, Value*>> replacements;
  for (Instruction* instruction : allInstructionsOf(kernel))
    if (Value* replacement = lowering.lower(*instruction))
      replacements.emplace_back(instruction, replacement);
  lowering.slicePrivateVariables();
  provenance.lowerAddresses();

  for (const auto& [instruction, replacement] : replacements) {
    if (!instruction->use_empty())
      instruction->replaceAllUsesWith(replacement);
    instruction->eraseFromParent();
  }
  assert(none_of(instructions(kernel),
                 IsaPred<AllocaInst, LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>));
}

} // namespace mppasim::codegen
