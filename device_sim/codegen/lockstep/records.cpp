// Device IR has an access for each field of a struct. In an array of structs, each of those would
// be a gather or a scatter with tests of its own. Merged into one access of a vector, they share
// the tests, and each lane's fields move together.
//
// Nothing can tell the difference. The fields rise in memory, so a PE touches the same pages in the
// same order. And wherever a test fails, the engine is given the fields one by one.
#include "device_sim/codegen/lockstep/records.h"

#include "device_sim/codegen/lockstep/linearization.h"
#include "device_sim/codegen/lower/ops.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

constexpr Bytes narrowestField = 4;
constexpr Bytes largestRecord = 64; ///< No page is smaller.

/// An offset as a sum. Unlike a `LinearForm` it is exact, even where narrower arithmetic wraps.
struct ExactSum {
  struct Term {
    Value* value;
    bool isSignExtended;
    std::uint64_t scale;

    bool operator==(const Term&) const = default;
  };

  SmallVector<Term, 4> terms;
  std::uint64_t constant = 0;

  void add(Value* value, std::uint64_t scale = 1, unsigned depth = 0) {
    using namespace PatternMatch;
    constexpr unsigned deepest = 6;
    Value* left = nullptr;
    Value* right = nullptr;
    std::uint64_t number = 0;
    const APInt* bits = nullptr;
    const auto setsClearBits = [&](Value* sum) {
      return (match(sum, m_Or(m_Value(left), m_APInt(bits))) ||
              match(sum, m_Add(m_Value(left), m_APInt(bits)))) &&
             !bits->isNegative() &&
             MaskedValueIsZero(left, *bits, cast<Instruction>(sum)->getDataLayout());
    };
    if (match(value, m_ConstantInt(number))) {
      constant += number * scale;
    } else if (depth == deepest) {
      terms.push_back({value, false, scale});
    } else if (match(value, m_Add(m_Value(left), m_Value(right)))) {
      // Each field may have one more constant added than the one before.
      const bool addsConstant = isa<Constant>(left) || isa<Constant>(right);
      for (Value* operand : {left, right})
        add(operand, scale, depth + (addsConstant ? 0 : 1));
    } else if (setsClearBits(value)) {
      constant += bits->getZExtValue() * scale;
      add(left, scale, depth);
    } else if (match(value, m_Mul(m_Value(left), m_ConstantInt(number)))) {
      add(left, scale * number, depth + 1);
    } else if (match(value, m_ZExtOrSExt(m_Value(right)))) {
      const bool hasConstant = setsClearBits(right);
      constant += hasConstant ? bits->getZExtValue() * scale : 0;
      terms.push_back({hasConstant ? left : right, isa<SExtInst>(value), scale});
    } else {
      terms.push_back({value, false, scale});
    }
  }
};

using Fields = SmallVector<CallInst*, 8>;

class RecordFinder {
public:
  RecordFinder(const KernelLayout& layout, Space space) : layout_(layout), space_(space) {}

  /// Adds the runs of loads or of stores in that space that could be made at once.
  void search(BasicBlock& block, std::vector<Fields>& records) {
    const auto close = [&] {
      if (fields_.size() > 1)
        records.push_back(fields_);
      fields_.clear();
    };
    for (Instruction& instruction : block) {
      if (!isInTheWay(instruction))
        continue;
      auto* access = dyn_cast<CallInst>(&instruction);
      if (!isField(instruction)) {
        close();
        continue;
      }
      ExactSum offset;
      offset.add(access->getArgOperand(2));
      if (!fields_.empty() && !follows(*access, offset))
        close();
      fields_.push_back(access);
      last_ = std::move(offset);
    }
    close();
  }

private:
  [[nodiscard]] const Site& siteOf(const Instruction& op) const {
    return layout_.sites[constantOperand(cast<CallInst>(op), 0)];
  }

  /// Whether a field must not be moved past it.
  [[nodiscard]] bool isInTheWay(const Instruction& instruction) const {
    const std::optional<Op> op = opOf(instruction);
    if (op != Op::Load && op != Op::Store)
      return op != Op::Charge && instruction.mayReadOrWriteMemory();
    const Space other = siteOf(instruction).space;
    return other == space_ || other == Space::Any ||
           (layout_.isPaged(other) && layout_.isPaged(space_));
  }

  [[nodiscard]] bool isField(const Instruction& instruction) const {
    if (opOf(instruction) != Op::Load && opOf(instruction) != Op::Store)
      return false;
    const Site& site = siteOf(instruction);
    const Value* value = site.kind == SiteKind::Load ? &instruction : instruction.getOperand(3);
    return site.space == space_ && !site.isLogged && !value->getType()->isVectorTy() &&
           site.value.size() >= narrowestField;
  }

  [[nodiscard]] bool follows(const CallInst& access, const ExactSum& offset) const {
    const CallInst& previous = *fields_.back();
    const Bytes size = siteOf(previous).value.size();
    return opOf(access) == opOf(previous) && siteOf(access).value.size() == size &&
           constantOperand(access, 0) == constantOperand(previous, 0) + 1 &&
           access.getArgOperand(1) == previous.getArgOperand(1) && offset.terms == last_.terms &&
           offset.constant == last_.constant + size && (fields_.size() + 1) * size <= largestRecord;
  }

  const KernelLayout& layout_;
  Space space_;
  Fields fields_;
  ExactSum last_;
};

/// Lanes that overlap, as in a stencil, are better off with a vector access for each field.
bool liesApart(const Uniformity& offset, Bytes size) {
  return !offset.hasSteps() ||
         (offset.kind == Uniformity::Affine && all_of(offset.steps, [&](std::uint64_t step) {
            return step == 0 || std::min(step, -step) >= size;
          }));
}

/// A load goes where the first field's was, and a store where the last one's was.
void merge(const Fields& fields, Site& site) {
  const bool isStore = site.kind == SiteKind::Store;
  IRBuilder<> builder(isStore ? fields.back() : fields.front());
  Type* word = builder.getIntNTy(8 * site.value.elementSize);
  Type* type = FixedVectorType::get(word, fields.size());
  SmallVector<Value*> operands(fields.front()->args());
  if (isStore) {
    operands.back() = Constant::getNullValue(type);
    for (const auto [index, field] : enumerate(fields))
      operands.back() = builder.CreateInsertElement(
          operands.back(), builder.CreateBitCast(field->getArgOperand(3), word), index);
  }
  CallInst* record = createOp(builder, isStore ? Op::Store : Op::Load,
                              isStore ? builder.getVoidTy() : type, operands);
  record->setMetadata(recordMetadata, MDNode::get(builder.getContext(), {}));
  if (!isStore)
    for (const auto [index, field] : enumerate(fields))
      field->replaceAllUsesWith(
          builder.CreateBitCast(builder.CreateExtractElement(record, index), field->getType()));
  for (CallInst* field : fields)
    field->eraseFromParent();
  site.value.elements = fields.size();
}

} // namespace

void mergeRecords(LoweredKernel& kernel, const WaveMapping& wave, bool mayMergePaged) {
  KernelLayout& layout = kernel.layout;
  std::vector<Fields> records;
  for (const Space space : {Space::Global, Space::Local})
    if (mayMergePaged || !layout.isPaged(space))
      for (BasicBlock& block : *kernel.function)
        RecordFinder(layout, space).search(block, records);
  if (records.empty())
    return;

  const auto siteOf = [&](const Fields& fields) -> Site& {
    return layout.sites[constantOperand(*fields.front(), 0)];
  };
  UniformityAnalysis analysis(wave, layout);
  const Linearization solver(*kernel.function, analysis);
  erase_if(records, [&](const Fields& fields) {
    return !analysis.isUniform(fields.front()->getArgOperand(1)) ||
           !liesApart(analysis.of(fields.front()->getArgOperand(2)),
                      fields.size() * siteOf(fields).value.size());
  });
  for (const Fields& fields : records)
    merge(fields, siteOf(fields));
}

} // namespace mppasim::codegen
