// Describes a kernel's schedules for the profiler. To say what a cause costs, it schedules the
// block again without that cause.
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"
#include "device_sim/codegen/lower/schedule_kernel.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace mppasim::codegen {

using namespace llvm;
using model::OperationKind;

namespace {

constexpr std::size_t mostOperationsShown = 400;

std::uint64_t floatOperationsOf(const Instruction& instruction) {
  if (!instruction.getType()->isFPOrFPVectorTy())
    return 0;
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  const Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  const unsigned elements = RegisterLayout::elementsOf(instruction.getType());
  if (id == Intrinsic::fma || id == Intrinsic::fmuladd)
    return std::uint64_t{2} * elements;
  return isa<BinaryOperator>(instruction) || id == Intrinsic::sqrt ||
                 primitiveOf(instruction) == Primitive::Sleef
             ? elements
             : 0;
}

std::string_view mixKindOf(const model::Operation& operation, const Instruction& origin) {
  switch (operation.kind) {
  case OperationKind::Load: return operation.isSpill ? "spill" : "load";
  case OperationKind::Store: return operation.isSpill ? "spill" : "store";
  case OperationKind::Call: return "call";
  case OperationKind::Branch: return "branch";
  default: return origin.getType()->isFPOrFPVectorTy() ? "float" : "integer";
  }
}

std::string slotNameOf(OperationKind kind) {
  switch (kind) {
  case OperationKind::Load:
  case OperationKind::Store: return "memory";
  case OperationKind::Multiply:
  case OperationKind::MultiplyAdd: return "multiply";
  case OperationKind::Call:
  case OperationKind::Branch: return "branch";
  default: return "alu";
  }
}

std::string keyOf(model::Slot slot) {
  constexpr std::array<const char*, model::slotKinds> keys{
      "issue", "alu", "full_alu", "float_add", "multiply", "memory", "read_port"};
  return keys.at(static_cast<std::size_t>(slot));
}

std::string operationNameOf(const model::Operation& operation, const Instruction& origin) {
  if (operation.isSpill)
    return operation.kind == OperationKind::Load ? "reload" : "spill";
  const bool isAccess = is_contained({OperationKind::Load, OperationKind::Store}, operation.kind);
  if (isa<LoadInst, StoreInst, ShuffleVectorInst, InsertElementInst, ExtractElementInst>(origin) &&
      !isAccess)
    return "move";
  if (origin.isTerminator())
    return operation.kind == OperationKind::Branch ? "branch" : "count";
  if (isa<GetElementPtrInst>(origin))
    return "address";
  StringRef callee = calleeNameOf(origin);
  if (callee.consume_front("llvm."))
    return callee.starts_with("fmuladd") ? "fma" : callee.split('.').first.str();
  if (primitiveOf(origin) == Primitive::Sleef)
    return familyMemberOf(cast<CallInst>(origin)).split('_').first.str();
  return callee.consume_front("__mppa_") ? callee.str() : origin.getOpcodeName();
}

/// A load or store that goes to the same shared address in every iteration of its loop.
bool staysInPlace(const Instruction& access, const Loop& loop) {
  const Value* pointer = getLoadStorePointerOperand(&access);
  return pointer && !access.isVolatile() && !access.isAtomic() && loop.isLoopInvariant(pointer) &&
         pointer->getType()->getPointerAddressSpace() != PrivateSpace;
}

class BlockProfiler {
public:
  BlockProfiler(const ScheduledStretch& scheduled, const Loop* loop, const config::Device& device)
      : scheduled_(scheduled), loop_(loop), device_(device) {
    for (BasicBlock* block : scheduled.stretch.blocks)
      append_range(instructions_, make_pointer_range(*block));
  }

  model::BlockProfile run(function_ref<model::CodePlace(const Instruction&)> placeOf) {
    const model::ScheduleBounds bounds = model::boundsOf(scheduled_.code, device_.slots);
    profile_ = {.isWholeLoop = scheduled_.code.isLoop && loop_ != nullptr,
                .cycles = scheduled_.schedule.cycles,
                .recurrence = bounds.recurrence};
    places_ = to_vector(map_range(instructions_, [&](auto* it) { return placeOf(*it); }));
    findAlternatives();
    if (2 * bounds.slots > profile_.alternatives.slots)
      profile_.busiestSlot = keyOf(bounds.busiest);
    describeOperations();
    describeInstructions();
    for (auto& [place, share] : lines_)
      profile_.lines.push_back({place, share.cycles, share.localAccesses});
    return std::move(profile_);
  }

private:
  using Filter = function_ref<bool(const model::Operation&, const Instruction&)>;

  /// A loop's own counters come after its last instruction.
  [[nodiscard]] std::size_t originOf(const model::Operation& operation) const {
    return std::min<std::size_t>(operation.origin, instructions_.size() - 1);
  }

  /// The block, with the operations that `isFree` names taking no time.
  [[nodiscard]] model::Block without(Filter isFree) const {
    model::Block code = scheduled_.code;
    for (model::Operation& operation : code.operations)
      if (isFree(operation, *instructions_[originOf(operation)]))
        operation = {.operands = operation.operands, .origin = operation.origin};
    return code;
  }

  [[nodiscard]] Cycles leastCyclesWithout(Filter isFree) const {
    const model::Block code = without(isFree);
    Cycles cycles = model::boundsOf(code, device_.slots).slots;
    for (const model::Operation& operation : code.operations)
      cycles += operation.kind == OperationKind::Call ? operation.cycles : 0;
    return std::min(cycles, profile_.cycles);
  }

  /// All but what only serves regular addresses and the loop's own branch. Only in a loop.
  [[nodiscard]] SetVector<const Value*> findUseful() const {
    SetVector<const Value*> useful;
    const auto isOutside = [&](const User* user) {
      return !loop_->contains(cast<Instruction>(user));
    };
    // An address that comes from loaded data is work too, as in a table's look-up.
    for (const Instruction* instruction : instructions_)
      if (instruction->mayReadFromMemory())
        useful.insert(instruction);
    for (std::size_t next = 0; next < useful.size(); ++next)
      for (const User* user : useful[next]->users())
        if (!isOutside(user))
          useful.insert(user);
    for (const Instruction* instruction : drop_end(instructions_))
      if (instruction->mayReadOrWriteMemory() || instruction->isTerminator() ||
          any_of(instruction->users(), isOutside))
        useful.insert(instruction);
    for (std::size_t next = 0; next < useful.size(); ++next)
      for (const Value* operand : cast<Instruction>(useful[next])->operand_values())
        if (isa<Instruction>(operand) && operand != getLoadStorePointerOperand(useful[next]) &&
            !loop_->isLoopInvariant(operand))
          useful.insert(operand);
    return useful;
  }

  void findAlternatives() {
    model::Alternatives& other = profile_.alternatives;
    other.withoutSpills =
        std::min(scheduled_.cyclesWithoutSpills.value_or(profile_.cycles), profile_.cycles);
    other.withoutMemorySums = profile_.cycles;
    other.useful = other.arithmetic = other.slots =
        leastCyclesWithout([](const auto&, const auto&) { return false; });
    if (loop_ == nullptr)
      return;

    const SetVector<const Value*> useful = findUseful();
    other.useful = leastCyclesWithout([&](const auto& operation, const Instruction& origin) {
      return !operation.isSpill && !useful.contains(&origin);
    });
    other.arithmetic = leastCyclesWithout([&](const auto& operation, const Instruction& origin) {
      return operation.isSpill || !useful.contains(&origin) || isa<LoadInst, StoreInst>(origin);
    });

    SmallPtrSet<const Value*, 4> sums;
    for (const auto [instruction, place] : zip(instructions_, places_)) {
      if (isa<StoreInst>(instruction) && staysInPlace(*instruction, *loop_)) {
        sums.insert(getLoadStorePointerOperand(instruction));
        profile_.memorySum = place;
      }
    }
    if (sums.empty())
      return;
    const model::Block cured = without([&](const auto&, const Instruction& origin) {
      return sums.contains(getLoadStorePointerOperand(&origin));
    });
    model::Schedule schedule = model::scheduleBlock(cured, device_.slots);
    if (scheduled_.stretch.kind == Stretch::Kind::PipelinedLoop)
      schedule = model::pipelineLoop(cured, device_, schedule.cycles).value_or(schedule);
    other.withoutMemorySums = std::min(schedule.cycles, profile_.cycles);
  }

  /// Lines share the schedule's cycles by the time for which their operations hold slots.
  void describeOperations() {
    const std::vector<model::Operation>& operations = scheduled_.code.operations;
    Cycles held = 0;
    for (const model::Operation& operation : operations)
      held += operation.cycles;
    for (const auto& [operation, start] : zip(operations, scheduled_.schedule.starts)) {
      if (operation.cycles == 0)
        continue;
      const Instruction& origin = *instructions_[originOf(operation)];
      const model::CodePlace place = places_[originOf(operation)];
      lines_[place].cycles +=
          static_cast<double>(profile_.cycles * operation.cycles) / static_cast<double>(held);
      ++profile_.mix.at(find(model::mixKinds, mixKindOf(operation, origin)) -
                        model::mixKinds.begin());
      if (loop_ != nullptr)
        profile_.schedule.push_back(
            {start, slotNameOf(operation.kind), operationNameOf(operation, origin), place});
    }
    if (profile_.schedule.size() > mostOperationsShown)
      profile_.schedule.clear();
  }

  void describeInstructions() {
    const auto addOverhead = [&](model::CodePlace place, Cycles cycles) {
      profile_.overhead += cycles;
      if (cycles != 0)
        lines_[place].cycles += static_cast<double>(cycles);
    };
    if (const BasicBlock* first = scheduled_.stretch.blocks.front(); first->isEntryBlock())
      addOverhead({0, first->getParent()->getSubprogram()
                          ? first->getParent()->getSubprogram()->getLine()
                          : 0},
                  device_.latencies.groupStart);
    addOverhead(places_.back(), scheduled_.loopEntry);
    for (const auto [instruction, place] : zip(instructions_, places_)) {
      if (isRendezvous(*instruction))
        addOverhead(place, device_.latencies.barrier);
      profile_.floatOperations += floatOperationsOf(*instruction);
      const Value* pointer = getLoadStorePointerOperand(instruction);
      if (pointer == nullptr || pointer->getType()->getPointerAddressSpace() != LocalSpace)
        continue;
      ++lines_[place].localAccesses;
      if (isa<LoadInst>(instruction))
        profile_.localBytesRead +=
            instruction->getDataLayout().getTypeStoreSize(instruction->getType());
    }
  }

  const ScheduledStretch& scheduled_;
  const Loop* loop_;
  const config::Device& device_;
  SmallVector<const Instruction*> instructions_;
  SmallVector<model::CodePlace> places_; ///< For each instruction.
  std::map<model::CodePlace, model::LineShare> lines_;
  model::BlockProfile profile_;
};

} // namespace

model::CodeProfile profileCode(Function& kernel, const config::Device& device,
                               const SourceLine& start) {
  model::CodeProfile profile{.files = {start.file}};
  model::CodePlace latest{0, start.line};
  // Optimisation leaves some instructions without a line; the one before is the best guess.
  const auto placeAt = [&](const DebugLoc& location) {
    if (!location || location.getLine() == 0)
      return latest;
    auto file = find(profile.files, location->getFilename());
    if (file == profile.files.end())
      file = profile.files.emplace(file, location->getFilename());
    return latest = {static_cast<unsigned>(file - profile.files.begin()), location.getLine()};
  };

  const CodePlan plan(kernel, device.compiler);
  DenseMap<const Loop*, int> numbers;
  for (const Loop* loop : plan.loops().getLoopsInPreorder()) {
    numbers[loop] = static_cast<int>(profile.loops.size());
    profile.loops.push_back({placeAt(loop->getStartLoc()), 0, loop->isInnermost()});
  }
  latest = {0, start.line};
  for (const ScheduledStretch& scheduled : scheduleKernel(kernel, plan, device)) {
    const BasicBlock* first = scheduled.stretch.blocks.front();
    const Loop* loop = plan.loops().getLoopFor(first);
    if (loop != nullptr && loop->getHeader() == first) {
      profile.loops[numbers[loop]].header = profile.blocks.size();
      latest = profile.loops[numbers[loop]].place;
    }
    profile.blocks.push_back(BlockProfiler(scheduled, loop, device).run([&](const Instruction& it) {
      return placeAt(it.getDebugLoc());
    }));
    if (loop != nullptr)
      profile.blocks.back().loop = numbers[loop];
  }
  return profile;
}

} // namespace mppasim::codegen
