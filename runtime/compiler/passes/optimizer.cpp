// Runs LLVM's scalar passes, with ours between them, in three fixed sequences.
//
// The result is the program whose accesses and cycles are counted, so it must be the same on every
// host and stay close to the source. The passes therefore know of no target and no C library. Left
// out on purpose is whatever changes which memory is accessed in what order (vectorisers, loop
// idioms, memcpyopt), and whatever copies a barrier into two paths (jump threading, unswitching).
// Each of LLVM's passes runs behind the guards of guards.cpp.
#include "runtime/compiler/passes/optimizer.h"

#include "runtime/compiler/passes/passes.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

#include <array>
#include <span>

namespace mppasim::compiler {

using namespace llvm;

namespace {

// The steps are in the syntax of `opt -passes`. Those that start with `mppa-` are ours.

constexpr auto resolutionSteps = std::to_array<StringLiteral>({
    "lower-expect",
    "lower-constant-intrinsics",
    "mppa-resolve-generic",
});

constexpr auto promotionSteps = std::to_array<StringLiteral>({
    "mppa-freeze-uninitialized",
    "mem2reg",
    "mppa-resolve-generic",
    "sroa<preserve-cfg>",
    "mppa-resolve-generic",
});

// By default `simplifycfg` makes no lookup tables, and neither hoists nor sinks common code.
constexpr StringLiteral tidyUp = "instcombine<no-verify-fixpoint>,simplifycfg";
constexpr StringLiteral hoistInvariants = "loop-mssa(licm<allowspeculation>)";

constexpr auto optimizationSteps = std::to_array<StringLiteral>({
    "early-cse<memssa>",
    "simplifycfg",
    tidyUp,
    "reassociate",
    "loop(loop-instsimplify,loop-simplifycfg,loop-rotate)",
    hoistInvariants,
    tidyUp,
    "loop(indvars,loop-deletion)",
    "mppa-limit-unrolling",
    "loop-unroll<O2;no-partial;no-runtime;no-peeling;no-profile-peeling;no-upperbound>",
    "simplifycfg", // Or `i < last ? a[i + 1] : 0` would pass for a wild access.
    "mppa-resolve-generic",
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

/// One of ours that needs no analyses and leaves the control flow alone, or null.
auto plainPassNamed(StringRef name) {
  return StringSwitch<void (*)(Function&)>(name)
      .Case("mppa-freeze-uninitialized", freezeUninitializedVariables)
      .Default(nullptr);
}

/// Private, local and global memory never overlap. One buffer may be both global and constant.
struct AddressSpaceAliases : AnalysisInfoMixin<AddressSpaceAliases> {
  struct Result : AAResultBase {
    Result() = default;

    static AliasResult alias(const MemoryLocation& a, const MemoryLocation& b,
                             AAQueryInfo& /*query*/, const Instruction* /*context*/) {
      const std::optional<unsigned> first = memoryOf(a);
      const std::optional<unsigned> second = memoryOf(b);
      return first && second && first != second ? AliasResult::NoAlias : AliasResult::MayAlias;
    }
  };

  static std::optional<unsigned> memoryOf(const MemoryLocation& location) {
    if (!location.Ptr->getType()->isPointerTy())
      return std::nullopt;
    const unsigned space = location.Ptr->getType()->getPointerAddressSpace();
    if (space > abi::LocalSpace)
      return std::nullopt;
    return space == abi::ConstantSpace ? abi::GlobalSpace : space;
  }

  static Result run(Function& /*function*/, FunctionAnalysisManager& /*analyses*/) {
    return Result();
  }

  static inline AnalysisKey Key; // NOLINT(readability-identifier-naming): LLVM's name
};

/// LICM drops the line of an access that it moves, which suits a debugger but not a finding.
void keepAccessLines(Function& function, function_ref<void()> transform) {
  std::vector<std::pair<WeakVH, DILocation*>> lines;
  for (Instruction& instruction : instructions(function))
    if (instruction.mayReadOrWriteMemory() && instruction.getDebugLoc())
      lines.emplace_back(&instruction, instruction.getDebugLoc().get());
  transform();
  for (const auto& [handle, location] : lines)
    if (auto* access = cast_or_null<Instruction>(handle);
        access != nullptr && !abi::hasLine(*access))
      access->setDebugLoc(location);
}

} // namespace

class Optimizer::Passes {
public:
  Passes() {
    // With no C library in sight, `printf` stays `printf` and no loop becomes `memset`.
    functions_.registerPass([] {
      TargetLibraryInfoImpl library{Triple(StringRef(deviceTriple))};
      library.disableAllFunctions();
      return TargetLibraryAnalysis(library);
    });
    functions_.registerPass([] { return AddressSpaceAliases(); });
    functions_.registerPass([] {
      AAManager aliases;
      aliases.registerFunctionAnalysis<AddressSpaceAliases>();
      aliases.registerFunctionAnalysis<BasicAA>();
      return aliases;
    });
    builder_.registerModuleAnalyses(modules_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, components_, modules_);
  }

  void run(std::span<const StringLiteral> steps, Function& function, bool folds = false) {
    assert(!function.isDeclaration());
    for (const StringRef step : steps) {
      if (step == "mppa-resolve-generic") {
        functions_.invalidate(function, compiler::resolveGenericPointers(function, functions_));
      } else if (step == "mppa-limit-unrolling") {
        functions_.invalidate(function, limitUnrolling(function, functions_));
      } else if (const auto pass = plainPassNamed(step)) {
        pass(function);
        forgetValues(function);
      } else if (step == hoistInvariants) {
        keepAccessLines(function, [&] { runLlvmPasses(step, function); });
      } else {
        runLlvmPasses(step, function);
      }
      if (folds) {
        foldConstants(function);
        forgetValues(function);
      }
    }
    // The caller goes on to change the function behind the analyses' backs.
    functions_.clear(function, function.getName());
  }

private:
  void runLlvmPasses(StringRef step, Function& function) {
    const auto [entry, isNew] = parsed_.try_emplace(step);
    if (isNew)
      cantFail(builder_.parsePassPipeline(entry->second, step));

    if (step == tidyUp)
      maskRemainders(function);
    addGuards(function, step.contains("indvars"));
    forgetValues(function);
    const auto evolution = [&]() -> auto& {
      return functions_.getResult<ScalarEvolutionAnalysis>(function);
    };
    const bool readsTables = step == tidyUp || step.starts_with("loop-unroll");
    if (readsTables)
      unsealTablesReadInBounds(function, evolution());
    if (step == tidyUp)
      keepDoubtfulVariables(function, evolution());
    if (step == "dse")
      keepDoubtfulStores(function, evolution());
    forgetValues(function);

    entry->second.run(function, functions_);

    if (readsTables)
      sealTables(*function.getParent(), true);
    removeGuards(function);
    forgetValues(function);
  }

  /// After a change that leaves the control flow alone.
  void forgetValues(Function& function) {
    functions_.invalidate(function, PreservedAnalyses::allInSet<CFGAnalyses>());
  }

  PassBuilder builder_;
  LoopAnalysisManager loops_;
  FunctionAnalysisManager functions_;
  CGSCCAnalysisManager components_;
  ModuleAnalysisManager modules_;
  StringMap<FunctionPassManager> parsed_;
};

Optimizer::Optimizer() : passes_(std::make_unique<Passes>()) {}
Optimizer::~Optimizer() = default;

void Optimizer::promoteVariables(Function& function) {
  passes_->run(resolutionSteps, function);
  passes_->run(promotionSteps, function);
}

void Optimizer::resolveGenericPointers(Function& function) {
  passes_->run(resolutionSteps, function);
}

void Optimizer::optimize(Function& kernel) {
  foldConstants(kernel);
  passes_->run(optimizationSteps, kernel, /*folds=*/true);
}

void removeUnusedSymbols(llvm::Module& module) {
  ModuleAnalysisManager unused;
  GlobalDCEPass().run(module, unused);
}

} // namespace mppasim::compiler
