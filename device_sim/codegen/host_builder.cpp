#include "device_sim/codegen/host_builder.h"

#include <llvm/IR/MDBuilder.h>

#include <bit>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// Few enough that `--timeout` ends a loop with a large body, or a barrier, in good time.
constexpr Cycles mostIterationsPerCheckpoint = 1 << 12;

std::size_t offsetOfQuery(Query query) {
  switch (query) {
  case Query::LocalId: return offsetof(WaveState, localId);
  case Query::GroupId: return offsetof(WaveState, groupId);
  case Query::GlobalSize: return offsetof(WaveState, globalSize);
  case Query::LocalSize: return offsetof(WaveState, localSize);
  case Query::EnqueuedLocalSize: return offsetof(WaveState, enqueuedLocalSize);
  case Query::GroupCount: return offsetof(WaveState, groupCount);
  case Query::GlobalOffset: return offsetof(WaveState, globalOffset);
  case Query::WorkDim: return offsetof(WaveState, workDim);
  case Query::SubGroupId: return offsetof(WaveState, subGroupId);
  case Query::SubGroupLocalId: return offsetof(WaveState, subGroupLocalId);
  case Query::FullSubGroupSize: return offsetof(WaveState, fullSubGroupSize);
  }
  llvm_unreachable("unknown query");
}

std::string sleefName(StringRef primitive, const Type& type) {
  const auto [function, accuracy] = primitive.rsplit('_').first.rsplit('_');
  const auto* vector = dyn_cast<FixedVectorType>(&type);
  return host::sleefSymbol(function, accuracy == "exact" ? "" : accuracy,
                           type.getScalarSizeInBits(), vector ? vector->getNumElements() : 1);
}

} // namespace

HostBuilder::HostBuilder(LoweredKernel& kernel, const config::Device& device, bool isDetailed)
    : IRBuilder<>(*kernel.context), layout_(kernel.layout),
      pageSize_(isDetailed ? smallestPageOfVariant(device.pageSize) : device.pageSize),
      isDetailed_(isDetailed),
      entry_(Function::Create(FunctionType::get(getVoidTy(), {getPtrTy()}, false),
                              Function::ExternalLinkage, entryName, *kernel.module)),
      iterationsPerCheckpoint_(std::clamp<Cycles>(
          mostCyclesPerPass / (layout_.cyclesOfAllBlocks + 1), 1, mostIterationsPerCheckpoint)) {
  entry_->setDoesNotThrow();
  entry_->addParamAttr(0, Attribute::NoAlias);
  entry_->addParamAttr(0, Attribute::getWithAlignment(Context, Align(alignof(WaveState))));
  entry_->addDereferenceableParamAttr(0, sizeof(WaveState));
  // A large frame must not step over the guard page of a fiber's stack.
  entry_->addFnAttr("probe-stack", "inline-asm");

  SetInsertPoint(newBlock("entry"));
  cycles_ = newVariable(getInt64Ty());
  iterationsLeft_ = newVariable(getInt32Ty());
  CreateStore(getInt32(iterationsPerCheckpoint_), iterationsLeft_);
}

BasicBlock* HostBuilder::newBlock(const Twine& name) {
  return BasicBlock::Create(Context, name, entry_);
}

AllocaInst* HostBuilder::newVariable(Type* type) {
  BasicBlock& first = entry_->getEntryBlock();
  IRBuilder<> atStart(&first, first.begin());
  AllocaInst* variable = atStart.CreateAlloca(type);
  atStart.CreateStore(Constant::getNullValue(type), variable);
  return variable;
}

Value* HostBuilder::read(AllocaInst* variable) {
  return CreateLoad(variable->getAllocatedType(), variable);
}

void HostBuilder::branchLikely(Value* condition, BasicBlock* usual, BasicBlock* rare) {
  CreateCondBr(condition, usual, rare, MDBuilder(Context).createBranchWeights(1000, 1));
}

void HostBuilder::unlessLikely(Value* condition, function_ref<void()> rare) {
  BasicBlock* cold = newBlock("rare");
  BasicBlock* after = newBlock();
  branchLikely(condition, after, cold);
  SetInsertPoint(cold);
  rare();
  CreateBr(after);
  SetInsertPoint(after);
}

Value* HostBuilder::field(std::size_t offset) {
  return CreateConstInBoundsGEP1_64(getInt8Ty(), entry_->getArg(0), offset);
}

Value* HostBuilder::loadFixed(Type* type, Value* address) {
  LoadInst* load = CreateAlignedLoad(type, address, Align(1));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Context, {}));
  return load;
}

Value* HostBuilder::fixedField(Type* type, std::size_t offset) {
  return loadFixed(type, field(offset));
}

Value* HostBuilder::ownField(Type* type, std::size_t offset) {
  return wave_ ? loadFixed(type, CreatePtrAdd(read(wave_), getInt64(offset)))
               : fixedField(type, offset);
}

Bytes HostBuilder::reserveSpill(Type* type) {
  const Bytes size = entry_->getDataLayout().getTypeAllocSize(type);
  const Bytes offset = alignTo(spillSize_, std::min<Bytes>(PowerOf2Ceil(size), 64));
  spillSize_ = offset + size;
  return offset;
}

Value* HostBuilder::regionField(Type* type, Value* region, Value* offset) {
  Value* table = fixedField(getPtrTy(), offsetof(WaveState, regions));
  Value* row = CreateGEP(ArrayType::get(getInt8Ty(), sizeof(Region)), table, region);
  return loadFixed(type, CreatePtrAdd(row, offset));
}

Value* HostBuilder::onceForRegion(Value* region, RegionFact fact, function_ref<Value*()> emit) {
  if (!isa<Constant>(region))
    return emit();
  if (Value* known = regionFacts_.lookup({region, fact}))
    return known;
  const InsertPointGuard guard(*this);
  BasicBlock& first = entry_->getEntryBlock();
  SetInsertPoint(&first, first.getFirstNonPHIOrDbgOrAlloca());
  if (lastRegionFact_)
    SetInsertPoint(&first, std::next(lastRegionFact_->getIterator()));
  Value* value = emit();
  lastRegionFact_ = cast<Instruction>(value);
  return regionFacts_[{region, fact}] = value;
}

Value* HostBuilder::regionField(Type* type, Value* region, std::size_t offset) {
  return onceForRegion(region, {offset, 0},
                       [&] { return regionField(type, region, getInt64(offset)); });
}

Value* HostBuilder::scratchRow(unsigned row) {
  return CreatePtrAdd(fixedField(getPtrTy(), offsetof(WaveState, scratch)),
                      getInt64(row * sizeof(ScratchRow)));
}

Value* HostBuilder::callBack(std::size_t offset, Type* result, ArrayRef<Value*> arguments) {
  // Not marked as fixed, or it would be loaded ahead of loops that hardly ever need it.
  return callWithState(CreateLoad(getPtrTy(), field(offsetof(WaveState, callbacks) + offset)),
                       result, arguments);
}

CallInst* HostBuilder::callWithState(Value* callee, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Value*> all{entry_->getArg(0)};
  append_range(all, arguments);
  const auto types = to_vector(map_range(all, [](Value* value) { return value->getType(); }));
  CallInst* call = CreateCall(FunctionType::get(result, types, false), callee, all);
  call->setDoesNotThrow();
  return call;
}

Value* HostBuilder::fixedOp(const CallInst& op, ArrayRef<Value*> operands) {
  if (opOf(op) == Op::Query) {
    const auto query = static_cast<Query>(constantOperand(op, 0));
    const std::size_t offset =
        offsetOfQuery(query) + constantOperand(op, 1) * sizeof(std::uint64_t);
    return query == Query::LocalId || query == Query::SubGroupId ? ownField(getInt64Ty(), offset)
                                                                 : fixedField(getInt64Ty(), offset);
  }
  if (opOf(op) == Op::RegionField)
    return regionField(getInt64Ty(), operands[0], operands[1]);
  Value* arguments = fixedField(getPtrTy(), offsetof(WaveState, arguments));
  return loadFixed(op.getType(), CreatePtrAdd(arguments, operands[0]));
}

Value* HostBuilder::offsetLimit(Value* region, Bytes size) {
  if (const auto* index = dyn_cast<ConstantInt>(region)) {
    const RegionInfo& info = layout_.regions[index->getZExtValue()];
    if (!info.parameter)
      return getInt64(info.size - std::min(info.size, size - 1));
  }
  Value* whole = regionField(getInt64Ty(), region, offsetof(Region, size));
  return onceForRegion(region, {offsetof(Region, size), size}, [&] {
    return CreateBinaryIntrinsic(Intrinsic::usub_sat, whole, getInt64(size - 1));
  });
}

Value* HostBuilder::pageOf(Value* pagedAt) {
  if (isDetailed_)
    return CreateLShr(pagedAt, fixedField(getInt64Ty(), offsetof(WaveState, pageShift)));
  return CreateLShr(pagedAt, std::countr_zero(pageSize_));
}

void HostBuilder::charge(Value* cycles) { CreateStore(CreateAdd(read(cycles_), cycles), cycles_); }

Value* HostBuilder::takeCycles() {
  Value* cycles = read(cycles_);
  CreateStore(getInt64(0), cycles_);
  return cycles;
}

void HostBuilder::publishCycles() {
  CreateStore(takeCycles(), field(offsetof(WaveState, pendingCycles)));
  CreateStore(getInt32(1), field(offsetof(WaveState, cyclesArePending)));
}

void HostBuilder::countAccess(const CallInst& op, Value* region, Value* mask, Value* times) {
  if (!isDetailed_ || siteOf(op).space != Space::Global)
    return;
  Value* index = CreateAdd(CreateZExt(region, getInt64Ty()),
                           getInt64(constantOperand(op, 0) * layout_.regions.size()));
  countLanes(offsetof(WaveState, accessCounts), index, mask, times);
}

void HostBuilder::countBlock(const Instruction& charge, Value* mask, Value* times) {
  if (const MDNode* block = charge.getMetadata(blockMetadata); block && isDetailed_)
    countLanes(offsetof(WaveState, blockCounts),
               mdconst::extract<ConstantInt>(block->getOperand(0)), mask, times);
}

void HostBuilder::countLanes(std::size_t counts, Value* index, Value* mask, Value* times) {
  Value* count = CreateGEP(getInt64Ty(), fixedField(getPtrTy(), counts), index);
  Value* lanes = CreateZExt(CreateUnaryIntrinsic(Intrinsic::ctpop, mask), getInt64Ty());
  Value* accesses = times ? CreateMul(lanes, times) : lanes;
  CreateStore(CreateAdd(CreateLoad(getInt64Ty(), count), accesses), count);
}

Value* HostBuilder::iterationsBeforeCheckpoint() {
  return CreateZExt(CreateSub(read(iterationsLeft_), getInt32(1)), getInt64Ty());
}

void HostBuilder::countIterations(Value* iterations) {
  CreateStore(CreateSub(read(iterationsLeft_), CreateTrunc(iterations, getInt32Ty())),
              iterationsLeft_);
}

void HostBuilder::serve(const CallInst& op, Value* mask) {
  callBack(offsetof(Callbacks, serve), getVoidTy(), {op.getArgOperand(0), mask});
  if (isSlowService(siteOf(op).kind))
    CreateStore(getInt32(1), iterationsLeft_);
}

Value* HostBuilder::meet(const CallInst& op, Value* mask, Value* flags, Value* votes) {
  return callBack(offsetof(Callbacks, meet), getInt64Ty(),
                  {op.getArgOperand(0), mask, flags, votes});
}

void HostBuilder::checkpoint(const CallInst& op, Value* mask) {
  Value* stop =
      callBack(offsetof(Callbacks, checkpoint), getInt32Ty(), {op.getArgOperand(0), mask});
  BasicBlock* leave = newBlock("stop");
  BasicBlock* goOn = newBlock();
  CreateCondBr(CreateIsNull(stop), goOn, leave);
  IRBuilder<>(leave).CreateRetVoid();
  SetInsertPoint(goOn);
}

void HostBuilder::backEdge(const CallInst& op, Value* mask, function_ref<void()> publish) {
  Value* left = CreateSub(read(iterationsLeft_), getInt32(1));
  CreateStore(left, iterationsLeft_);
  unlessLikely(CreateIsNotNull(left), [&] {
    CreateStore(getInt32(iterationsPerCheckpoint_), iterationsLeft_);
    publish();
    checkpoint(op, mask);
  });
}

Value* HostBuilder::callSleef(const CallInst& primitive, ArrayRef<Value*> arguments) {
  Type* type = arguments.front()->getType();
  const SmallVector<Type*> parameters(arguments.size(), type);
  CallInst* call = CreateCall(
      entry_->getParent()->getOrInsertFunction(sleefName(familyMemberOf(primitive), *type),
                                               FunctionType::get(type, parameters, false)),
      arguments);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

} // namespace mppasim::codegen
