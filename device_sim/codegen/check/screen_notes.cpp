// Prepares a lowered kernel for the screen of check/launch_screen.cpp, which runs it in lockstep.
//
// The screen gives up at any load of unset memory, so here only scalars can be unset. Their shadows
// are followed as in instrument.cpp, and one that reaches memory, an address or a decision is a
// doubt. So is a mark whose condition holds. All that is added is arithmetic and Op::Serve, which
// the vectoriser takes like the rest.
#include "device_sim/abi/screen_state.h"
#include "device_sim/codegen/check/follow_marks.h"
#include "device_sim/codegen/check/instrument.h"
#include "device_sim/codegen/lower/passes.h"

namespace mppasim::codegen {

using namespace llvm;
using abi::as_written::Mark;

namespace {

class NoteTaker {
public:
  NoteTaker(HostBuilder& builder, Function& kernel)
      : b_(builder), kernel_(kernel),
        unset_(make_pointer_range(make_filter_range(instructions(kernel), standsForUnset))),
        shadows_(builder, unset_, findLibraryBranches(builder, kernel)) {}

  void run() {
    for (Instruction* value : unset_)
      shadows_.set(value,
                   {Constant::getAllOnesValue(shadows_.typeFor(value->getType())), b_.getInt32(0)});
    const std::vector<Instruction*> inOrder = inReversePostOrder(kernel_);
    b_.SetInsertPoint(inOrder.front());
    note(ScreenNote::Begin, b_.getInt64(0));

    std::vector<Instruction*> marks;
    for (Instruction* instruction : inOrder) {
      b_.SetInsertPoint(instruction);
      const std::optional<SiteKind> kind = checkedKindOf(b_, *instruction);
      if (kind == SiteKind::Check) {
        followMark(*cast<CallInst>(instruction));
        marks.push_back(instruction);
      } else if (kind == SiteKind::Barrier) {
        note(ScreenNote::Barrier, instruction->getOperand(1));
      } else if (kind) {
        doubtUnlessSet(SmallVector<Value*>(cast<CallInst>(instruction)->args()));
      } else if (shadows_.isSuspect(instruction) && !standsForUnset(*instruction)) {
        shadows_.derive(*instruction);
      }
    }
    shadows_.completePhis();
    for (Instruction* mark : marks)
      mark->eraseFromParent();
  }

private:
  void note(ScreenNote what, Value* value) {
    createOp(b_, Op::Serve, b_.getInt64Ty(),
             {b_.getInt32(b_.layout().sites.size() - 1), b_.getInt64(static_cast<unsigned>(what)),
              b_.CreateZExt(value, b_.getInt64Ty())});
  }

  void doubtUnlessSet(ArrayRef<Value*> values) {
    if (Value* isUnset = shadows_.anyOf(values).bits)
      note(ScreenNote::Doubt, isUnset);
  }

  void followMark(CallInst& op) {
    const SmallVector<Value*> operands(drop_begin(op.args(), 2));
    switch (const Mark mark = markOf(op)) {
    case Mark::Decision: return doubtUnlessSet(operands);
    case Mark::Divisor: return note(ScreenNote::Doubt, operands[0]);
    case Mark::Index:
    case Mark::Element:
    case Mark::InScope: return note(ScreenNote::Doubt, emitIsViolated(b_, mark, operands));
    case Mark::Birth: return note(ScreenNote::Birth, operands[0]);
    case Mark::Iteration: return note(ScreenNote::Iteration, operands[0]);
    case Mark::Copied:                // Only set bits have been stored.
    case Mark::Fence:                 // The screen does without the order that it gives.
    case Mark::LibraryBranch: return; // `Shadows` has its condition.
    default: llvm_unreachable("a kernel with other marks can't be screened");
    }
  }

  HostBuilder& b_;
  Function& kernel_;
  SmallVector<Instruction*> unset_;
  Shadows shadows_;
};

} // namespace

void addScreenNotes(HostBuilder& builder, Function& kernel) {
  assert(builder.layout().canBeScreened);
  const IRBuilderBase::InsertPointGuard guard(builder);
  NoteTaker(builder, kernel).run();
  runPasses(kernel, "adce,lcssa");
}

} // namespace mppasim::codegen
