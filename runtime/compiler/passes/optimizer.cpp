#include "runtime/compiler/passes/optimizer.h"

#include "runtime/compiler/bitcode.h"
#include "runtime/compiler/passes/generic_pointers.h"
#include "runtime/compiler/passes/safeguards.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <array>
#include <span>

namespace mppasim::compiler {
namespace {

// The steps are in the syntax of `opt -passes`. Those that start with `mppa-` are ours.

constexpr auto resolutionSteps = std::to_array<llvm::StringLiteral>({
    "lower-expect",
    "lower-constant-intrinsics",
    "mppa-resolve-generic",
});

constexpr auto promotionSteps = std::to_array<llvm::StringLiteral>({
    "mppa-freeze-uninitialized",
    "mem2reg",
    "mppa-resolve-generic",
    "mppa-hide-wild-offsets",
    "sroa<preserve-cfg>",
    "mppa-resolve-generic",
});

// By default `simplifycfg` makes no lookup tables, and neither hoists nor sinks common code.
constexpr llvm::StringLiteral tidyUp = "instcombine<no-verify-fixpoint>,simplifycfg";
constexpr llvm::StringLiteral hoistInvariants = "loop-mssa(licm<allowspeculation>)";

// Left out on purpose: whatever changes which memory is accessed in what order (vectorisers, loop
// idioms, memcpyopt), and whatever copies a barrier into two paths (jump threading, unswitching).
constexpr auto optimizationSteps = std::to_array<llvm::StringLiteral>({
    "early-cse<memssa>",
    "mppa-hide-wild-offsets",
    "simplifycfg",
    tidyUp,
    "reassociate",
    "loop(loop-instsimplify,loop-simplifycfg,loop-rotate)",
    hoistInvariants,
    tidyUp,
    "loop(indvars,loop-deletion)",
    "mppa-no-runtime-unroll",
    "loop-unroll<O2;no-partial;no-runtime;no-peeling;no-profile-peeling;no-upperbound>",
    "simplifycfg", // Or `i < last ? a[i + 1] : 0` would pass for a wild access.
    "mppa-resolve-generic",
    "mppa-hide-wild-offsets",
    "sroa<modify-cfg>",
    "gvn<no-pre;no-load-pre>",
    "mppa-resolve-generic",
    "sccp",
    "bdce",
    tidyUp,
    "dse",
    hoistInvariants,
    "adce",
    tidyUp,
});

/// `#pragma unroll` would otherwise unroll a loop of unknown length, too.
void forbidRuntimeUnrolling(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (llvm::Loop* loop : loops.getLoopsInPreorder())
    if (loop->getLoopID() != nullptr)
      llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.runtime.disable", 1);
}

/// Makes a pass of a function that leaves the control flow alone.
struct PlainPass : llvm::PassInfoMixin<PlainPass> {
  void (*transform)(llvm::Function&);

  llvm::PreservedAnalyses run(llvm::Function& function,
                              llvm::FunctionAnalysisManager& /*analyses*/) const {
    transform(function);
    return llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>();
  }
};

bool addOwnPass(llvm::StringRef name, llvm::FunctionPassManager& passes,
                llvm::ArrayRef<llvm::PassBuilder::PipelineElement> /*inner*/) {
  if (name == "mppa-resolve-generic") {
    passes.addPass(ResolveGenericPointers());
    return true;
  }
  const auto transform = llvm::StringSwitch<void (*)(llvm::Function&)>(name)
                             .Case("mppa-freeze-uninitialized", freezeUninitializedVariables)
                             .Case("mppa-hide-wild-offsets", hideWildOffsets)
                             .Case("mppa-no-runtime-unroll", forbidRuntimeUnrolling)
                             .Default(nullptr);
  if (transform != nullptr)
    passes.addPass(PlainPass{{}, transform});
  return transform != nullptr;
}

/// Private, local and global memory never overlap. One buffer may be both global and constant.
struct AddressSpaceAliases : llvm::AnalysisInfoMixin<AddressSpaceAliases> {
  struct Result : llvm::AAResultBase {
    Result() = default;

    static llvm::AliasResult alias(const llvm::MemoryLocation& a, const llvm::MemoryLocation& b,
                                   llvm::AAQueryInfo& /*query*/,
                                   const llvm::Instruction* /*context*/) {
      const std::optional<unsigned> first = memoryOf(a);
      const std::optional<unsigned> second = memoryOf(b);
      return first && second && first != second ? llvm::AliasResult::NoAlias
                                                : llvm::AliasResult::MayAlias;
    }
  };

  static std::optional<unsigned> memoryOf(const llvm::MemoryLocation& location) {
    if (!location.Ptr->getType()->isPointerTy())
      return std::nullopt;
    const unsigned space = location.Ptr->getType()->getPointerAddressSpace();
    if (space > localAddressSpace)
      return std::nullopt;
    return space == constantAddressSpace ? globalAddressSpace : space;
  }

  static Result run(llvm::Function& /*function*/, llvm::FunctionAnalysisManager& /*analyses*/) {
    return Result();
  }

  static inline llvm::AnalysisKey Key; // NOLINT(readability-identifier-naming): LLVM's name
};

/// LICM drops the line of an access that it moves, which suits a debugger but not a finding.
class AccessLines {
public:
  AccessLines() = default;
  explicit AccessLines(llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (instruction.mayReadOrWriteMemory() && instruction.getDebugLoc())
        lines_.emplace_back(&instruction, instruction.getDebugLoc().get());
  }

  void restore() const {
    for (const auto& [handle, location] : lines_) {
      auto* access = llvm::cast_or_null<llvm::Instruction>(handle);
      if (access != nullptr && (!access->getDebugLoc() || access->getDebugLoc().getLine() == 0))
        access->setDebugLoc(location);
    }
  }

private:
  std::vector<std::pair<llvm::WeakVH, llvm::DILocation*>> lines_;
};

} // namespace

class Optimizer::Passes {
public:
  Passes() {
    // With no C library in sight, `printf` stays `printf` and no loop becomes `memset`.
    functions_.registerPass([] {
      llvm::TargetLibraryInfoImpl library{llvm::Triple(llvm::StringRef(deviceTriple))};
      library.disableAllFunctions();
      return llvm::TargetLibraryAnalysis(library);
    });
    functions_.registerPass([] { return AddressSpaceAliases(); });
    functions_.registerPass([] {
      llvm::AAManager aliases;
      aliases.registerFunctionAnalysis<AddressSpaceAliases>();
      aliases.registerFunctionAnalysis<llvm::BasicAA>();
      return aliases;
    });
    builder_.registerModuleAnalyses(modules_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, components_, modules_);
    builder_.registerPipelineParsingCallback(addOwnPass);
  }

  void run(std::span<const llvm::StringLiteral> steps, llvm::Function& function) {
    for (const llvm::StringRef step : steps) {
      const auto [entry, isNew] = parsed_.try_emplace(step);
      if (isNew)
        llvm::cantFail(builder_.parsePassPipeline(entry->second, step));
      const AccessLines lines = step == hoistInvariants ? AccessLines(function) : AccessLines();
      entry->second.run(function, functions_);
      lines.restore();
    }
    // The caller goes on to change the function behind the analyses' backs.
    functions_.clear(function, function.getName());
  }

private:
  llvm::PassBuilder builder_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager components_;
  llvm::ModuleAnalysisManager modules_;
  llvm::StringMap<llvm::FunctionPassManager> parsed_;
};

Optimizer::Optimizer() : passes_(std::make_unique<Passes>()) {}
Optimizer::~Optimizer() = default;

void Optimizer::promoteVariables(llvm::Function& function) {
  passes_->run(resolutionSteps, function);
  passes_->run(promotionSteps, function);
}

void Optimizer::resolveGenericPointers(llvm::Function& function) {
  passes_->run(resolutionSteps, function);
}

void Optimizer::optimize(llvm::Function& kernel) { passes_->run(optimizationSteps, kernel); }

void removeUnusedSymbols(llvm::Module& module) {
  llvm::ModuleAnalysisManager unused;
  llvm::GlobalDCEPass().run(module, unused);
}

} // namespace mppasim::compiler
