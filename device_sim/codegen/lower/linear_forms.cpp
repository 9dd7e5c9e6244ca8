#include "device_sim/codegen/lower/linear_forms.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// A longer sum is no address, and would make the work quadratic.
constexpr std::size_t mostLinearTerms = 8;

LinearForm plusMultiple(LinearForm sum, const LinearForm& other, std::uint64_t factor) {
  sum.constant += other.constant * factor;
  for (const auto& [value, coefficient] : other.terms) {
    sum.terms[value] += coefficient * factor;
    if (sum.terms[value] == 0)
      sum.terms.erase(value);
  }
  return sum;
}

std::optional<LinearForm> shiftedRight(LinearForm form, unsigned bits) {
  bool isExact = true;
  const auto shift = [&](std::uint64_t& number) {
    isExact &= static_cast<unsigned>(countr_zero(number)) >= bits;
    number = static_cast<std::int64_t>(number) >> bits;
  };
  shift(form.constant);
  for (auto& term : form.terms)
    shift(term.second);
  return isExact ? std::optional(std::move(form)) : std::nullopt;
}

} // namespace

LinearForms::LinearForms(Function& kernel, const LoopInfo& loops) {
  const ReversePostOrderTraversal<Function*> order(&kernel);
  for (const BasicBlock* block : order)
    for (const Instruction& instruction : *block)
      if (std::optional<LinearForm> form = decompose(instruction);
          form && form->terms.size() <= mostLinearTerms)
        forms_[&instruction] = std::move(*form);
  for (const BasicBlock* block : order)
    if (const Loop* loop = loops.getLoopFor(block))
      for (const Instruction& instruction : *block)
        if (advances(instruction, *loop))
          advancing_.insert(&instruction);
}

LinearForm LinearForms::of(const Value& value) const {
  if (const auto* number = dyn_cast<ConstantInt>(&value); number && number->getBitWidth() <= 64)
    return {{}, static_cast<std::uint64_t>(number->getSExtValue())};
  const auto found = forms_.find(&value);
  return found == forms_.end() ? LinearForm{{{&value, 1}}} : found->second;
}

std::optional<LinearForm> LinearForms::decompose(const Instruction& instruction) const {
  using namespace PatternMatch;
  if (!instruction.getType()->isIntOrPtrTy())
    return std::nullopt;
  Value* a = nullptr;
  Value* b = nullptr;
  std::uint64_t number = 0;
  if (match(&instruction, m_AddLike(m_Value(a), m_Value(b))))
    return plusMultiple(of(*a), of(*b), 1);
  if (match(&instruction, m_Sub(m_Value(a), m_Value(b))))
    return plusMultiple(of(*a), of(*b), -1);
  if (match(&instruction, m_Mul(m_Value(a), m_Value(b))) && of(*b).terms.empty())
    return plusMultiple({}, of(*a), of(*b).constant);
  if (match(&instruction, m_Shl(m_Value(a), m_ConstantInt(number))) && number < 64)
    return plusMultiple({}, of(*a), std::uint64_t{1} << number);
  if (match(&instruction, m_AShr(m_Value(a), m_ConstantInt(number))) && number < 64)
    return shiftedRight(of(*a), number);
  if (match(&instruction, m_SExtLike(m_Value(a))))
    return of(*a);

  const auto* address = dyn_cast<GetElementPtrInst>(&instruction);
  if (!address)
    return std::nullopt;
  const DataLayout& layout = instruction.getDataLayout();
  const unsigned bits = layout.getIndexTypeSizeInBits(address->getType());
  MapVector<Value*, APInt> indices;
  APInt offset(bits, 0);
  if (!address->collectOffset(layout, bits, indices, offset))
    return std::nullopt;
  LinearForm sum = of(*address->getPointerOperand());
  sum.constant += offset.getSExtValue();
  for (const auto& [index, scale] : indices)
    sum = plusMultiple(std::move(sum), of(*index), scale.getSExtValue());
  return sum;
}

/// Empty unless the value is one of the loop's induction variables.
std::optional<LinearForm> LinearForms::stepOf(const Value& value, const Loop& loop) const {
  const auto* phi = dyn_cast<PHINode>(&value);
  if (!phi || phi->getParent() != loop.getHeader())
    return std::nullopt;
  LinearForm step =
      plusMultiple(of(*phi->getIncomingValueForBlock(loop.getLoopLatch())), of(*phi), -1);
  const auto isInvariant = [&](const auto& term) { return loop.isLoopInvariant(term.first); };
  return all_of(step.terms, isInvariant) ? std::optional(std::move(step)) : std::nullopt;
}

bool LinearForms::advances(const Instruction& instruction, const Loop& loop) const {
  if (isa<PHINode>(instruction))
    return stepOf(instruction, loop).has_value();
  const auto varying = count_if(
      instruction.operands(), [&](const Value* operand) { return !loop.isLoopInvariant(operand); });
  const auto advancing = count_if(instruction.operands(), [&](const Value* operand) {
    return !loop.isLoopInvariant(operand) && advancing_.contains(operand);
  });
  const bool isScaled =
      varying == 1 && (instruction.getOpcode() == Instruction::Mul || isa<TruncInst>(instruction));
  return varying != 0 && varying == advancing && (isScaled || forms_.contains(&instruction));
}

std::optional<std::int64_t> LinearForms::strideOf(const Value& value, const Loop& loop) const {
  std::uint64_t stride = 0;
  for (const auto& [term, coefficient] : of(value).terms) {
    if (loop.isLoopInvariant(term))
      continue;
    const std::optional<LinearForm> step = stepOf(*term, loop);
    if (!step || !step->terms.empty())
      return std::nullopt;
    stride += coefficient * step->constant;
  }
  return static_cast<std::int64_t>(stride);
}

} // namespace mppasim::codegen
