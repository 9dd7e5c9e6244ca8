// To find a later address, the arithmetic between an access's offset and one of its sources, a
// group id or a loaded index, is emitted again with that source's later value. Only steps that
// can't trap are repeated. A wrong guess costs nothing but time, since a prefetch never faults.
#include "device_sim/codegen/lockstep/host_prefetch.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

constexpr unsigned deepestOffset = 32;
constexpr unsigned rowsAhead = 2;
constexpr unsigned wavesAhead = 4;

/// Whether it can be done again on other operands, cheaply and without a trap.
bool isRepeatable(const Value& value) {
  const auto* step = dyn_cast<Instruction>(&value);
  return step && step->getType()->isIntegerTy() &&
         (isa<BinaryOperator>(step)
              ? !step->isIntDivRem() || (isa<Constant>(step->getOperand(1)) &&
                                         (step->getOpcode() == Instruction::UDiv ||
                                          step->getOpcode() == Instruction::URem))
              : isa<TruncInst, SExtInst, ZExtInst, MinMaxIntrinsic>(step));
}

/// Computes an offset again with another value for one of its sources.
class Recomputation {
public:
  /// `isSource` picks the candidates, of which the first that is met counts.
  Recomputation(Value* offset, function_ref<bool(Value*)> isSource) : offset_(offset) {
    dependsOnSource(offset, isSource, 0);
  }

  [[nodiscard]] CallInst* source() const { return source_; }

  /// `current` gives the values that stay as they are, which are scalars or vectors as `other` is.
  Value* emit(IRBuilderBase& builder, Value* other, function_ref<Value*(Value*)> current) const {
    DenseMap<Value*, Value*> changed{{source_, other}};
    for (Instruction* step : steps_) {
      const auto operand = [&](unsigned index) {
        Value* again = changed.lookup(step->getOperand(index));
        return again ? again : current(step->getOperand(index));
      };
      Value* first = operand(0);
      Value* result = nullptr;
      if (const auto* cast = dyn_cast<CastInst>(step))
        result = builder.CreateCast(cast->getOpcode(), first,
                                    first->getType()->getWithNewType(step->getType()));
      else if (const auto* bound = dyn_cast<MinMaxIntrinsic>(step))
        result = builder.CreateBinaryIntrinsic(bound->getIntrinsicID(), first, operand(1));
      else
        result =
            builder.CreateBinOp(llvm::cast<BinaryOperator>(step)->getOpcode(), first, operand(1));
      changed[step] = result;
    }
    return changed.lookup(offset_);
  }

private:
  bool dependsOnSource(Value* value, function_ref<bool(Value*)> isSource, unsigned depth) {
    if (!source_ && isSource(value))
      source_ = cast<CallInst>(value);
    if (value == source_)
      return true;
    if (!isRepeatable(*value) || depth == deepestOffset)
      return false;
    auto* step = cast<Instruction>(value);
    if (!seen_.insert(step).second)
      return steps_.contains(step);
    bool depends = false;
    for (Value* operand : step->operands())
      depends |= dependsOnSource(operand, isSource, depth + 1);
    if (depends)
      steps_.insert(step);
    return depends;
  }

  Value* offset_;
  CallInst* source_ = nullptr;
  SmallPtrSet<Instruction*, 16> seen_;
  SmallSetVector<Instruction*, 16> steps_; ///< Each comes after its operands.
};

void emitPrefetch(CallInst& access, Value* offset, const WaveContext& context) {
  HostBuilder& b = context.builder;
  assert(b.siteOf(access).space == Space::Global && "other memory is small, and stays cached");
  Value* region = context.values.first(access.getArgOperand(1));
  Value* address = b.CreatePtrAdd(b.regionData(region), offset);
  constexpr unsigned intoAllLevels = 3;
  constexpr unsigned isData = 1;
  b.CreateIntrinsic(Intrinsic::prefetch, b.getPtrTy(),
                    {address, b.getInt32(opOf(access) == Op::Store), b.getInt32(intoAllLevels),
                     b.getInt32(isData)});
}

} // namespace

void prefetchLaterRow(CallInst& access, const WaveContext& context) {
  HostBuilder& b = context.builder;
  WaveValues& values = context.values;
  const Recomputation next(access.getArgOperand(2),
                           [](Value* value) { return isGroupId(*value, 1); });
  if (!next.source())
    return;
  const auto ofFirstLane = [&](Value* value) {
    return values.uniformityOf(value).hasSteps()
               ? values.first(value)
               : b.CreateExtractElement(values.lanes(value), std::uint64_t{0});
  };
  Value* row = b.CreateAdd(values.first(next.source()), b.getInt64(rowsAhead));
  emitPrefetch(access, next.emit(b, row, ofFirstLane), context);
}

void prefetchLaterIndices(CallInst& access, const WaveContext& context) {
  HostBuilder& b = context.builder;
  WaveValues& values = context.values;
  const Recomputation later(access.getArgOperand(2), [&](Value* value) {
    if (opOf(*value) != Op::Load)
      return false;
    const auto& load = *cast<CallInst>(value);
    const Site& site = b.siteOf(load);
    const Uniformity offset = values.uniformityOf(load.getArgOperand(2));
    return site.space == Space::Global && values.isUniform(load.getArgOperand(1)) &&
           offset.kind == Uniformity::Affine &&
           offset.steps.back() == site.value.elementSize * (laneCount - 1);
  });
  CallInst* load = later.source();
  if (!load)
    return;

  const Bytes length = b.siteOf(*load).value.size() * laneCount;
  Value* indices = values.first(load->getArgOperand(1));
  Value* start = b.CreateAdd(values.first(load->getArgOperand(2)), b.getInt64(wavesAhead * length));
  Value* size =
      b.regionField(b.getInt64Ty(), values.first(access.getArgOperand(1)), offsetof(Region, size));
  Value* isFutile = b.CreateOr(b.CreateICmpULE(size, b.getInt64(largestInHostCache)),
                               b.CreateICmpUGE(start, b.offsetLimit(indices, length)));
  b.unlessLikely(isFutile, [&] {
    Value* data = b.regionData(indices);
    Value* read =
        b.CreateAlignedLoad(laneVectorOf(load->getType()), b.CreatePtrAdd(data, start), Align(1));
    Value* offsets = later.emit(b, read, [&](Value* value) { return values.lanes(value); });
    for (unsigned lane = 0; lane < laneCount; ++lane)
      emitPrefetch(access, b.CreateExtractElement(offsets, lane), context);
  });
}

} // namespace mppasim::codegen
