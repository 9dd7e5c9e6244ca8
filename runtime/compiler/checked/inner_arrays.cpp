// Keeps accesses inside the *inner array* that their pointer came from: a row of a matrix, or an
// array that is a member of a struct. A variable's own bounds can't do that.
//
// Before inlining, while Clang's types are still on the address arithmetic, each pointer to an
// inner array is passed through an opaque call, its *anchor*, which no folding can remove. After
// inlining and promotion, each access's pointer is followed back to its anchors, through variables
// and calls of any kind. Each gives a Mark::Index, and the anchors are then removed.
//
// C allows none of the following, but working kernels use them to treat a matrix as flat, so they
// pass. A pointer to the first row or element (`m[0]`, `&m[0][0]`) stands for the whole matrix. One
// to another element (`&m[y][x]`) may be moved to other rows, as stencils do. An async copy may run
// on from the row in which it starts. Members have no such exceptions.
#include "runtime/compiler/checked/marks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ReplaceConstant.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral anchorPrefix = "mppasim.inner_array.";

bool isConstantZero(Value* index) { return PatternMatch::match(index, PatternMatch::m_Zero()); }

bool isAnchor(const Value& value) { return abi::calleeNameOf(value).starts_with(anchorPrefix); }

/// An array of one is the old way to end a struct with data of any length, so it has no bounds.
ArrayType* boundedArray(Type* type) {
  auto* array = dyn_cast<ArrayType>(type);
  return array != nullptr && array->getNumElements() > 1 && !array->isEmptyTy() ? array : nullptr;
}

CallInst* createAnchor(Instruction& before, Value* pointer, ArrayType& array, bool isMember) {
  IRBuilder<> builder(&before);
  Type* type = pointer->getType();
  const FunctionCallee anchor = before.getModule()->getOrInsertFunction(
      (anchorPrefix + Twine(type->getPointerAddressSpace())).str(), FunctionType::get(type, true));
  const std::uint64_t elementSize = before.getDataLayout().getTypeAllocSize(array.getElementType());
  return builder.CreateCall(anchor, {pointer, builder.getInt64(array.getNumElements()),
                                     builder.getInt64(elementSize), builder.getInt1(isMember)});
}

/// For `m[y]` and `s.a`.
void anchorResult(GetElementPtrInst& step) {
  ArrayType* array = boundedArray(step.getResultElementType());
  if (array == nullptr || step.getNumIndices() != 2)
    return;
  const bool isMember = step.getSourceElementType()->isStructTy();
  if (!isMember && isConstantZero(step.getOperand(2)))
    return;
  CallInst* anchor = createAnchor(*step.getNextNode(), &step, *array, isMember);
  step.replaceUsesWithIf(anchor, [&](const Use& use) { return use.getUser() != anchor; });
}

/// For a subscript of an array that has no anchor yet, as in `m[0][x]` and `(*rows)[x]`.
void anchorOperand(GetElementPtrInst& step) {
  ArrayType* array = boundedArray(step.getSourceElementType());
  Value* base = step.getPointerOperand();
  if (array == nullptr || step.getNumIndices() != 2 || !isConstantZero(step.getOperand(1)) ||
      isConstantZero(step.getOperand(2)) || isAnchor(*base))
    return;
  const auto* shared = dyn_cast<GlobalVariable>(base);
  const auto* own = dyn_cast<AllocaInst>(base);
  if ((shared == nullptr || shared->getValueType() != array) &&
      (own == nullptr || own->getAllocatedType() != array))
    step.setOperand(0, createAnchor(step, base, *array, false));
}

class InnerArrayMarker {
public:
  /// Turns the anchors into steps of no bytes, so that LLVM sees constant offsets across them.
  explicit InnerArrayMarker(Function& kernel) {
    for (Instruction* call : abi::allInstructionsOf(kernel)) {
      if (!isAnchor(*call))
        continue;
      const auto operand = [&](unsigned index) {
        return cast<ConstantInt>(call->getOperand(index))->getZExtValue();
      };
      IRBuilder<> builder(call);
      Instruction* step = builder.Insert(
          GetElementPtrInst::Create(builder.getInt8Ty(), call->getOperand(0), builder.getInt64(0)));
      anchors_[step] = {operand(1), operand(2), operand(3) != 0};
      call->replaceAllUsesWith(step);
      call->eraseFromParent();
    }
  }

  void removeAnchors() {
    for (const auto& [step, array] : anchors_) {
      step->replaceAllUsesWith(step->getOperand(0));
      step->eraseFromParent();
    }
  }

  void mark(const PointerAccess& access) const {
    bool wasMoved = false;
    bool mayLeaveRow = false;
    SmallVector<Value*> elements; // The pointers such as `&m[y][x]` that were then moved.
    for (Value* pointer = access.pointer; GetElementPtrInst* step = sourceOf(pointer, wasMoved);
         pointer = step->getPointerOperand()) {
      if (const auto anchor = anchors_.find(step); anchor == anchors_.end()) {
        mayLeaveRow |= !isConstantZero(step->getOperand(1)); // It steps over whole rows.
        if (wasMoved)
          elements.push_back(step);
      } else if (anchor->second.isMember) {
        markIndex(access, *step, anchor->second, {});
        wasMoved = mayLeaveRow = false;
        elements.clear();
      } else if (!mayLeaveRow) {
        markIndex(access, *step, anchor->second, elements);
        wasMoved &= !elements.empty();
      }
    }
  }

private:
  struct InnerArray {
    std::uint64_t length;
    std::uint64_t elementSize;
    bool isMember;
  };

  /// The nearest anchor or subscript from which the pointer comes on every path, if there is one.
  /// It then dominates the pointer. Sets `wasMoved` if pointer arithmetic lies between the two.
  GetElementPtrInst* sourceOf(Value* pointer, bool& wasMoved) const {
    constexpr std::size_t searchLimit = 64;
    GetElementPtrInst* source = nullptr;
    SmallSetVector<Value*, 8> values;
    values.insert(pointer);
    for (std::size_t next = 0; next < values.size() && next < searchLimit; ++next) {
      auto* step = dyn_cast<GetElementPtrInst>(values[next]);
      if (step != nullptr &&
          (anchors_.count(step) != 0 ||
           (step->getSourceElementType()->isArrayTy() && !step->hasAllZeroIndices()))) {
        if (std::exchange(source, step) != nullptr)
          return nullptr;
      } else if (step != nullptr) {
        wasMoved |= !isConstantZero(step->getOperand(1));
        values.insert(step->getPointerOperand());
      } else if (isa<AddrSpaceCastInst, PHINode, SelectInst>(values[next])) {
        for (Value* operand : cast<User>(values[next])->operand_values())
          if (operand->getType()->isPointerTy())
            values.insert(operand);
      } else {
        return nullptr;
      }
    }
    return values.size() <= searchLimit ? source : nullptr;
  }

  /// Gives the checker the index of the access's last byte, or of its first if that is outside. The
  /// bounds apply only while the pointer still equals each of `elements`.
  static void markIndex(const PointerAccess& access, Value& start, const InnerArray& array,
                        ArrayRef<Value*> elements) {
    MarkBuilder b(*access.instruction);
    const auto distanceFrom = [&](Value* other) -> Value* {
      if (const auto known =
              access.pointer->getPointerOffsetFrom(other, b.GetInsertBlock()->getDataLayout()))
        return b.getInt64(*known);
      return b.CreateSub(b.CreatePtrToInt(access.pointer, b.getInt64Ty()),
                         b.CreatePtrToInt(other, b.getInt64Ty()));
    };
    Value* count = b.CreateZExt(access.count, b.getInt64Ty());
    Value* size = access.elementSize;
    if (array.isMember || abi::effectOf(*access.instruction) != abi::Effect::Collective)
      size = b.CreateMul(size, count);

    Value* first = distanceFrom(&start);
    Value* last = b.CreateAdd(first, b.CreateSub(size, b.getInt64(1)));
    Value* byte = b.CreateSelect(
        b.CreateICmpULT(first, b.getInt64(array.length * array.elementSize)), last, first);
    // The division must round down, also before the array's start.
    byte = b.CreateSub(byte, b.CreateAnd(b.CreateAShr(byte, 63), array.elementSize - 1));
    Value* index = b.CreateSDiv(byte, b.getInt64(array.elementSize));

    const auto dropUnless = [&](Value* applies) {
      if (applies != b.getTrue())
        index = b.CreateSelect(applies, index, b.getInt64(0));
    };
    dropUnless(b.CreateIsNotNull(count));
    for (Value* element : elements)
      dropUnless(b.CreateIsNull(distanceFrom(element)));
    if (const auto* known = dyn_cast<ConstantInt>(index); !known || known->uge(array.length))
      b.mark(Mark::Index, {access.pointer, index, b.getInt64(array.length)});
  }

  DenseMap<Instruction*, InnerArray> anchors_;
};

} // namespace

void anchorInnerArrays(Function& function) {
  // Clang gives a constant index into a `__local` or program-scope variable as a constant pointer.
  const SmallVector<Constant*> variables(make_pointer_range(function.getParent()->globals()));
  convertUsersOfConstantsToInstructions(variables, &function);
  const auto all = abi::allInstructionsOf(function);
  for (const auto anchor : {anchorResult, anchorOperand})
    for (Instruction* instruction : all)
      if (auto* step = dyn_cast<GetElementPtrInst>(instruction))
        anchor(*step);
}

void markInnerArrayBounds(Function& kernel) {
  InnerArrayMarker marker(kernel);
  for (const PointerAccess& access : pointerAccessesOf(kernel))
    marker.mark(access);
  marker.removeAnchors();
}

} // namespace mppasim::compiler
