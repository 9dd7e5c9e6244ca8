#include "device_sim/codegen/lower/lower.h"

#include "device_sim/codegen/lower/ops.h"
#include "device_sim/codegen/lower/passes.h"
#include "device_sim/config/hierarchy.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

void throwIfFailed(Error error) {
  if (error)
    throw CodegenError("the program's device IR can't be read: " + toString(std::move(error)));
}

/// Reads the one function, so that a program's other kernels cost nothing.
LoweredKernel readKernel(std::string_view deviceIr, std::string_view name, Checking checking) {
  LoweredKernel kernel;
  kernel.context = std::make_unique<LLVMContext>();
  kernel.module = readLazily(deviceIr, *kernel.context);
  if (checking != Checking::Off)
    kernel.function =
        kernel.module->getFunction(std::string(name).append(abi::as_written::kernelSuffix));
  kernel.layout.isAsWritten = kernel.function != nullptr;
  if (!kernel.function)
    kernel.function = kernel.module->getFunction(name);
  if (!kernel.function || kernel.function->isDeclaration())
    throw CodegenError("the program has no kernel named '" + std::string(name) + "'");
  for (Function& other : *kernel.module)
    if (&other != kernel.function)
      other.deleteBody();
  throwIfFailed(kernel.module->materializeAll());
  return kernel;
}

SourceLine startOf(const Function& kernel) {
  const DISubprogram* subprogram = kernel.getSubprogram();
  return subprogram ? SourceLine{subprogram->getFilename().str(), subprogram->getLine()}
                    : SourceLine{};
}

/// An access or a branch becomes several blocks of host code, and costs the JIT that much more.
std::uint64_t weigh(const Function& kernel) {
  constexpr unsigned blockWeight = 24;
  std::uint64_t weight = kernel.size() * blockWeight;
  for (const Instruction& instruction : instructions(kernel)) {
    const auto* vector = dyn_cast<FixedVectorType>(instruction.getType());
    weight += vector ? vector->getNumElements() : 1;
    if (const std::optional<Op> op = opOf(instruction); op == Op::Load || op == Op::Store)
      weight += blockWeight;
  }
  return weight;
}

/// The model must hear of every access that passes the cache by. It hears of most loads too if a
/// wave's lanes share short lines, while a single lane stays on one for several loads.
void markLoggedSites(KernelLayout& layout, const config::Device& device) {
  layout.logsCachedLoads = config::hasPlainLines(device) && device.pesPerGroup() > 1 &&
                           !layout.hasPrefetches && !layout.asksPe;
  for (Site& site : layout.sites) {
    const bool isWrite = site.kind == SiteKind::Store;
    site.isLogged =
        (isWrite || site.kind == SiteKind::Load) && layout.isPaged(site.space) &&
        (layout.logsCachedLoads || !config::isCached(device, site.space == Space::Local, isWrite));
    layout.logsAccesses |= site.isLogged;
  }
}

} // namespace

std::unique_ptr<Module> readLazily(std::string_view deviceIr, LLVMContext& context) {
  std::unique_ptr<Module> module;
  throwIfFailed(
      getLazyBitcodeModule(MemoryBufferRef(deviceIr, "device IR"), context).moveInto(module));
  return module;
}

model::CodeProfile readAndProfile(std::string_view deviceIr, std::string_view name,
                                  const config::Device& device, Checking checking) {
  const LoweredKernel kernel = readKernel(deviceIr, name, checking);
  Function& function = normalize(*kernel.function, kernel.layout.isAsWritten);
  return profileCode(function, device, startOf(function));
}

LoweredKernel lowerKernel(std::string_view deviceIr, std::string_view name,
                          const config::Device& device, Checking checking, IrStages stages,
                          const Specialization& specialization) {
  LoweredKernel kernel = readKernel(deviceIr, name, checking);
  Function& function = normalize(*kernel.function, kernel.layout.isAsWritten);
  kernel.function = &function;
  kernel.layout.name = name;
  kernel.layout.isStepped = checking == Checking::Stepped;
  kernel.layout.timesAccesses = config::timesAccesses(device);
  kernel.layout.pagesLocalMemory = config::modelsLocalMemory(device);
  kernel.layout.source = startOf(function);

  if (isForDebugger(checking))
    declareStaticVariables(function);
  stages.after("normalize", *kernel.module);
  chargeCycles(function, device, kernel.layout);
  stages.after("charge-cycles", *kernel.module);
  markLoops(function, kernel.layout);
  stages.after("mark-loops", *kernel.module);
  lowerToOps(function, kernel.layout);
  stages.after("lower-to-ops", *kernel.module);
  if (!isForDebugger(checking)) {
    splitByRegion(function, kernel.layout);
    StripDebugInfo(*kernel.module);
    runPasses(function, "adce");
    stages.after("split-by-region", *kernel.module);
  }
  runPasses(function, "loop-simplify");
  if (kernel.layout.hasMeetings)
    orderMeetings(function, kernel.layout);
  widenHalves(function);
  defineArithmetic(function);
  stages.after("define-arithmetic", *kernel.module);
  canonicalizeNans(function);
  if (!specialization.empty())
    specialize(function, specialization);
  runPasses(function, "lcssa");
  stages.after("canonicalize-nans", *kernel.module);
  if (checking != Checking::Off)
    completeCheckedLayout(function, kernel.layout);
  else
    markSums(function, kernel.layout);
  markInputs(function, kernel.layout);
  markLoggedSites(kernel.layout, device);
  kernel.layout.weight = weigh(function);
  return kernel;
}

} // namespace mppasim::codegen
