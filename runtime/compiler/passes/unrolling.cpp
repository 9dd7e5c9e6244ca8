// Keeps `#pragma unroll` and its like within bounds, since LLVM does whatever count they ask for.
//
// It runs just before `loop-unroll`, when the lengths of loops are known, and predicts the size of
// the function from the innermost loops outwards. If the hints would take that past the limit, the
// build fails before anything is copied. LLVM's time also grows with the square of one loop's
// copies, so a hint that fits but asks for very many is lowered.
#include "runtime/compiler/input_limits.h"
#include "runtime/compiler/passes/passes.h"

#include <fmt/format.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

// About how large LLVM lets a loop grow when it chooses the count: for a bare `#pragma unroll`, and
// without a hint.
constexpr std::uint64_t largestInvited = 16384;
constexpr std::uint64_t largestUninvited = 600;

constexpr const char* countHint = "llvm.loop.unroll.count";

/// How many copies of its body a hint demands, or 0 if LLVM may choose.
std::uint64_t demandedCopies(const Loop& loop, ScalarEvolution& evolution) {
  if (const std::optional<int> hint = getOptionalIntLoopAttribute(&loop, countHint)) {
    const unsigned count = *hint;
    const unsigned mostTurns = evolution.getSmallConstantMaxTripCount(&loop);
    return mostTurns == 0 ? count : std::min(count, mostTurns);
  }
  return getBooleanLoopAttribute(&loop, "llvm.loop.unroll.full")
             ? evolution.getSmallConstantTripCount(&loop)
             : 0;
}

bool hasHint(const Loop* loop) { return hasUnrollTransformation(loop) == TM_ForcedByUser; }

/// How many instructions a loop of `size` may have once it is unrolled.
std::uint64_t unrolledSize(const Loop& loop, std::uint64_t size, ScalarEvolution& evolution) {
  if (const std::uint64_t copies = demandedCopies(loop, evolution))
    return size * copies;
  const std::uint64_t whole = size * evolution.getSmallConstantTripCount(&loop);
  if (hasHint(&loop))
    return std::max(size, std::min(whole, largestInvited));
  return whole <= largestUninvited ? std::max(size, whole) : size;
}

/// The loop with which the function passes the limit, if there is one. Inner loops come first, as
/// they do in LLVM.
const Loop* findExcess(const Function& function, const LoopInfo& loops,
                       ScalarEvolution& evolution) {
  DenseMap<const Loop*, std::uint64_t> sizes;
  for (const BasicBlock& block : function)
    sizes[loops.getLoopFor(&block)] += block.size();
  std::uint64_t total = function.getInstructionCount();
  const auto outerFirst = loops.getLoopsInPreorder();
  for (const Loop* loop : reverse(outerFirst)) {
    // What LLVM does unasked only matters where a hint multiplies it.
    const Loop* hinted = loop;
    while (hinted != nullptr && !hasHint(hinted))
      hinted = hinted->getParentLoop();
    const std::uint64_t before = sizes[loop];
    const std::uint64_t after = hinted != nullptr ? unrolledSize(*loop, before, evolution) : before;
    total += after - before;
    if (after > before && total > maxInstructions)
      return hinted;
    sizes[loop->getParentLoop()] += after;
  }
  return nullptr;
}

/// Each copy of a loop of unknown length keeps its exit, so those that outer loops make count too.
void lowerHints(const LoopInfo& loops, ScalarEvolution& evolution) {
  DenseMap<const Loop*, std::uint64_t> copiesInside;
  const auto outerFirst = loops.getLoopsInPreorder();
  for (Loop* loop : reverse(outerFirst)) {
    const std::uint64_t inside = std::max<std::uint64_t>(copiesInside.lookup(loop), 1);
    const std::uint64_t most = maxUnrolledCopies / inside;
    const std::uint64_t demanded = demandedCopies(*loop, evolution);
    if (demanded > most) {
      loop->setLoopID(makePostTransformationMetadata(loop->getHeader()->getContext(),
                                                     loop->getLoopID(), {"llvm.loop.unroll."}, {}));
      addStringMetadataToLoop(loop, countHint, most);
    }
    if (inside > 1 || evolution.getSmallConstantTripCount(loop) == 0) {
      std::uint64_t& outer = copiesInside[loop->getParentLoop()];
      outer = std::max(outer, inside * std::clamp<std::uint64_t>(demanded, 1, most));
    }
  }
}

void reportExcess(const Function& function, const Loop& loop) {
  SmallVector<BasicBlock*> latches;
  loop.getLoopLatches(latches);
  Instruction* backEdge = latches.front()->getTerminator();
  backEdge->setDebugLoc(loop.getStartLoc());
  function.getContext().emitError(
      backEdge, fmt::format("with this loop unrolled, '{}' has more than {} instructions",
                            function.getName().str(), maxInstructions));
}

} // namespace

PreservedAnalyses limitUnrolling(Function& function, FunctionAnalysisManager& analyses) {
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  const Loop* excess = findExcess(function, loops, evolution);
  if (excess != nullptr)
    reportExcess(function, *excess);
  else
    lowerHints(loops, evolution);

  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (excess != nullptr)
      loop->setLoopAlreadyUnrolled();
    // A bare `#pragma unroll` would otherwise unroll a loop of unknown length, too.
    if (loop->getLoopID() != nullptr)
      addStringMetadataToLoop(loop, "llvm.loop.unroll.runtime.disable", 1);
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace mppasim::compiler
