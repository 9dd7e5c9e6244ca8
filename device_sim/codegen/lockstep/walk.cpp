// When each lane steps through memory of its own, lockstep makes every access a gather, and at
// strides such as a page's all lanes compete for one set of the host's cache. Such a loop is faster
// with the lanes outside and the iterations inside, which emit_walk.cpp arranges.
//
// This file decides whether a loop qualifies. One pass over its block finds the induction variables
// and gives each value its step, which is what an iteration adds to it. Every access must have a
// step, one must be scattered, the exit must compare a counter with an invariant, and the rest must
// be light.
#include "device_sim/codegen/lockstep/walk.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// With more arithmetic than this for each gather or scatter, 16 lanes at once are faster.
constexpr unsigned mostWorkPerAccess = 8;

/// Larger steps can't be an access's or a counter's, and smaller ones negate safely.
constexpr unsigned widestStep = 32;

bool isSlowAlone(const Instruction& instruction) {
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction))
    return call->getIntrinsicID() == Intrinsic::sqrt;
  return isa<CallInst, FenceInst>(instruction) || instruction.isIntDivRem() ||
         is_contained({Instruction::FDiv, Instruction::FRem}, instruction.getOpcode());
}

class WalkFinder {
public:
  WalkFinder(BasicBlock& loop, const UniformityAnalysis& analysis, const HostBuilder& builder)
      : analysis_(analysis), b_(builder) {
    walk_.loop = &loop;
  }

  std::optional<Walk> find(BranchInst& backEdge) {
    for (Instruction& instruction : make_range(walk_.loop->begin(), backEdge.getIterator())) {
      if (const std::optional<std::int64_t> step = deriveStep(instruction))
        walk_.steps[&instruction] = *step;
      else if (!admit(instruction))
        return std::nullopt;
    }
    if (!walk_.scattered || work_ > mostWorkPerAccess * scatteredCount_ || !findCounter(backEdge))
      return std::nullopt;
    return std::move(walk_);
  }

private:
  [[nodiscard]] std::optional<std::int64_t> deriveStep(Instruction& instruction) const {
    if (!isa<PHINode>(instruction) && isPure(instruction) &&
        all_of(instruction.operands(), [&](Value* operand) { return walk_.stepOf(operand) == 0; }))
      return 0;
    const auto* type = dyn_cast<IntegerType>(instruction.getType());
    if (!type || type->getBitWidth() > 64)
      return std::nullopt;
    const std::optional<std::uint64_t> bits = unwrappedStep(instruction);
    const std::int64_t step = SignExtend64(bits.value_or(0), type->getBitWidth());
    // A step that wrapped to 0 would pass the value off as one that is computed from constants.
    return step != 0 && isInt<widestStep>(step) ? std::optional(step) : std::nullopt;
  }

  static bool isPure(const Instruction& instruction) {
    const std::optional<Op> op = opOf(instruction);
    return op ? is_contained({Op::Query, Op::Argument, Op::RegionField}, *op)
              : !isa<FenceInst>(instruction);
  }

  /// In unsigned arithmetic, which wraps as the kernel's does.
  [[nodiscard]] std::optional<std::uint64_t> unwrappedStep(Instruction& instruction) const {
    using namespace PatternMatch;
    std::uint64_t constant = 0;
    if (auto* phi = dyn_cast<PHINode>(&instruction)) {
      const bool counts = match(phi->getIncomingValueForBlock(walk_.loop),
                                m_c_Add(m_Specific(phi), m_ConstantInt(constant)));
      return counts ? std::optional(constant) : std::nullopt;
    }

    SmallVector<std::uint64_t, 2> steps;
    for (const Value* operand : instruction.operands()) {
      const std::optional<std::int64_t> step = walk_.stepOf(operand);
      if (!step)
        return std::nullopt;
      steps.push_back(*step);
    }
    if (isa<SExtInst, ZExtInst, TruncInst>(instruction))
      return steps[0];
    if (instruction.getOpcode() == Instruction::Add)
      return steps[0] + steps[1];
    if (instruction.getOpcode() == Instruction::Sub)
      return steps[0] - steps[1];
    if (match(&instruction, m_Not(m_Value())))
      return -(steps[0] + steps[1]);
    if (match(&instruction, m_Shl(m_Value(), m_ConstantInt(constant))))
      return steps[0] << constant;
    if (match(&instruction, m_Mul(m_Value(), m_ConstantInt(constant))))
      return steps[0] * constant;
    return std::nullopt;
  }

  /// Takes note of an instruction that has no step. Gives whether a walk may have it.
  bool admit(Instruction& instruction) {
    // Only a step tells what the first lane of an affine value comes to if that lane is idle.
    if (auto* phi = dyn_cast<PHINode>(&instruction)) {
      walk_.carried.push_back(phi);
      return analysis_.of(phi).kind != Uniformity::Affine;
    }
    const std::optional<Op> op = opOf(instruction);
    if (op == Op::Load || op == Op::Store)
      return admitAccess(cast<CallInst>(instruction));
    if (op)
      return op == Op::Charge || op == Op::BackEdge;
    work_ += isa<ExtractElementInst, BitCastInst>(instruction) ? 0 : 1;
    return !isSlowAlone(instruction);
  }

  bool admitAccess(CallInst& access) {
    const Value* region = access.getArgOperand(1);
    const Value* offset = access.getArgOperand(2);
    const std::optional<std::int64_t> step = walk_.stepOf(offset);
    if (b_.siteOf(access).space != Space::Global || b_.siteOf(access).isLogged ||
        !analysis_.isUniform(region) || walk_.stepOf(region) != 0 || !step ||
        std::abs(*step) * Walk::fewestIterations > b_.pageSize())
      return false;
    walk_.accesses.push_back(&access);

    const Uniformity uniformity = analysis_.of(offset);
    if (*step != 0 && (!uniformity.hasSteps() || uniformity.spread() > longestSpan)) {
      walk_.scattered = &access;
      ++scatteredCount_;
    }
    return true;
  }

  bool findCounter(BranchInst& backEdge) {
    auto* test = dyn_cast<ICmpInst>(backEdge.getCondition());
    if (!test)
      return false;
    CmpInst::Predicate goesOn =
        backEdge.getSuccessor(0) == walk_.loop ? test->getPredicate() : test->getInversePredicate();
    walk_.counter = test->getOperand(0);
    walk_.bound = test->getOperand(1);
    if (walk_.stepOf(walk_.bound) != 0) {
      std::swap(walk_.counter, walk_.bound);
      goesOn = CmpInst::getSwappedPredicate(goesOn);
    }
    const std::int64_t step = walk_.stepOf(walk_.counter).value_or(0);
    if (step == 0 || walk_.stepOf(walk_.bound) != 0)
      return false;
    if (ICmpInst::isEquality(goesOn))
      return goesOn == CmpInst::ICMP_NE;
    return (step > 0) == (ICmpInst::isLT(goesOn) || ICmpInst::isLE(goesOn));
  }

  const UniformityAnalysis& analysis_;
  const HostBuilder& b_;
  Walk walk_;
  unsigned work_ = 0;
  unsigned scatteredCount_ = 0;
};

} // namespace

std::optional<std::int64_t> Walk::stepOf(const Value* value) const {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getParent() != loop)
    return 0;
  const auto found = steps.find(value);
  return found == steps.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Walk> findWalk(BasicBlock& block, const UniformityAnalysis& analysis,
                             const HostBuilder& builder) {
  auto* branch = dyn_cast<BranchInst>(block.getTerminator());
  if (!branch || branch->isUnconditional() || count(successors(&block), &block) != 1)
    return std::nullopt;
  return WalkFinder(block, analysis, builder).find(*branch);
}

} // namespace mppasim::codegen
