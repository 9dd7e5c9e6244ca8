#include "device_sim/codegen/jit.h"

#include "device_sim/codegen/check/instrument.h"
#include "device_sim/codegen/debug/debugging.h"
#include "device_sim/codegen/emit.h"
#include "device_sim/codegen/lockstep/rare_calls.h"
#include "device_sim/codegen/lower/passes.h"
#include "device_sim/config/device_keys.h"

#include <llvm/ExecutionEngine/JITEventListener.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/ExecutionUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/ExecutionEngine/Orc/RTDyldObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <dlfcn.h>
#include <sleef.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// The device IR is optimised already; this only tidies up after the emitters.
constexpr const char* hostPipeline =
    "mem2reg,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),early-cse,"
    "simplifycfg,sink";

/// Lanes that walk on their own are left to LLVM to vectorise along their way.
constexpr const char* walkPipeline = "loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg";

constexpr const char* spillSizeName = "mppasim.spill_size";

template <typename T>
T valueOrThrow(Expected<T> value) {
  if (!value)
    throw CodegenError("can't make host code: " + toString(value.takeError()));
  return std::forward<T>(*value);
}

orc::JITTargetMachineBuilder describeTarget(const std::string& cpu) {
  static const bool initialised = !InitializeNativeTarget() && !InitializeNativeTargetAsmPrinter();
  if (!initialised)
    throw CodegenError("LLVM has no back end for this host");
  auto target = valueOrThrow(orc::JITTargetMachineBuilder::detectHost());
  if (!cpu.empty())
    target.setCPU(cpu).setFeatures("");
  target.setRelocationModel(Reloc::PIC_).setCodeModel(CodeModel::Small);
  target.getOptions().AllowFPOpFusion = FPOpFusion::Strict;
  return target;
}

host::Features featuresOf(const MCSubtargetInfo& cpu) {
  return host::featuresOf([&](const char* features) { return cpu.checkFeatures(features); });
}

/// The loader may have opened us privately, so our libraries aren't in the process's global scope.
std::vector<std::string> supportLibraries() {
  Dl_info sleef{};
  dladdr(reinterpret_cast<void*>(&Sleef_sinf_u10), &sleef);
  return {sleef.dli_fname, "libm.so.6", "libgcc_s.so.1"};
}

/// Without a handler, LLVM prints an error of the back end's and exits.
void noteFailure(const DiagnosticInfo* diagnostic, void* failures) {
  raw_string_ostream stream(*static_cast<std::string*>(failures));
  DiagnosticPrinterRawOStream printer(stream);
  if (diagnostic->getSeverity() == DS_Error || diagnostic->getKind() == DK_StackSize)
    diagnostic->print(printer);
}

/// The default linker looks for gdb's interface among the process's global symbols, and the loader
/// may have opened us privately.
std::unique_ptr<orc::ObjectLayer> makeLinkerForDebuggers(orc::ExecutionSession& session,
                                                         const Triple& /*host*/) {
  auto linker = std::make_unique<orc::RTDyldObjectLinkingLayer>(
      session, [] { return std::make_unique<SectionMemoryManager>(); });
  linker->setProcessAllSections(true);
  linker->registerJITEventListener(*JITEventListener::createGDBRegistrationListener());
  return linker;
}

void keepOnly(Function& entry) {
  Module& module = *entry.getParent();
  for (Function& function : module)
    if (&function != &entry)
      function.deleteBody();
  for (GlobalVariable& variable : module.globals())
    if (variable.use_empty() || variable.getAddressSpace() != 0)
      variable.setInitializer(nullptr);
  for (GlobalValue* value : to_vector(make_pointer_range(module.global_values()))) {
    value->removeDeadConstantUsers();
    if (value != &entry && value->use_empty())
      value->eraseFromParent();
  }
  for (NamedMDNode& metadata : make_early_inc_range(module.named_metadata()))
    if (!entry.getSubprogram()) // Else a debugger needs it.
      metadata.eraseFromParent();
}

/// All that host code depends on besides its kernel and its wave.
std::string keyOfTarget(const TargetMachine& machine, const config::Device& device,
                        Checking checking) {
  std::string key;
  raw_string_ostream stream(key);
  // The host's own CPU chooses among SLEEF's functions.
  stream << machine.getTargetCPU() << ' ' << machine.getTargetFeatureString() << ' '
         << sys::getHostCPUName() << ' ' << static_cast<int>(checking);
  for (const config::DeviceKey& setting : config::deviceKeys())
    stream << ' ' << setting.field.get(device);
  return key;
}

} // namespace

void checkHostCanRun(const std::string& cpu) {
  if (cpu.empty())
    return;
  const auto own = valueOrThrow(describeTarget({}).createTargetMachine());
  std::unique_ptr<MCSubtargetInfo> wanted;
  if (own->getMCSubtargetInfo()->isCPUStringValid(cpu))
    wanted.reset(own->getTarget().createMCSubtargetInfo(own->getTargetTriple().str(), cpu, ""));
  if (!wanted || !wanted->checkFeatures(host::baseline))
    throw CodegenError("'" + cpu + "' is not a CPU that LLVM knows");
  for (const auto& [feature, isPresent] : sys::getHostCPUFeatures())
    if (!isPresent && host::kernelsMayUse(feature) && wanted->checkFeatures("+" + feature.str()))
      throw CodegenError("this host can't run code for '" + cpu + "': it lacks " + feature.str());
}

KernelLayout describeKernel(std::string_view deviceIr, std::string_view kernel,
                            const config::Device& device, Checking checking,
                            const config::IrSettings& ir) {
  return lowerKernel(deviceIr, kernel, device, checking, {ir, fmt::format("{}.lowering", kernel)})
      .layout;
}

std::uint64_t weighKernel(std::string_view deviceIr, std::string_view kernel,
                          const config::Device& device, const Specialization& specialization) {
  return lowerKernel(deviceIr, kernel, device, Checking::Off, {{}, {}}, specialization)
      .layout.weight;
}

model::CodeProfile profileKernel(std::string_view deviceIr, std::string_view kernel,
                                 const config::Device& device, Checking checking) {
  return readAndProfile(deviceIr, kernel, device, checking);
}

std::optional<std::string> lockstepObstacle(const KernelLayout& kernel,
                                            const config::Device& device) {
  if (device.pesPerGroup() > laneCount)
    return "a unit has " + std::to_string(device.pesPerGroup()) + " PEs, and lockstep has " +
           std::to_string(laneCount) + " lanes";
  if (kernel.cyclesOfAllBlocks > mostCyclesPerPass)
    return "one pass through its code takes more cycles than a lane can count";
  return std::nullopt;
}

WaveMapping waveMappingFor(const KernelLayout& kernel, const model::Extent& localSize,
                           const config::Device& device) {
  WaveMapping mapping = WaveMapping::of(localSize, device.pesPerGroup());
  // Code that runs a whole group can't yield, and it counts cycles on through all of its waves.
  if (kernel.mayWait || model::volume(localSize) / device.pesPerGroup() * kernel.cyclesOfAllBlocks >
                            mostCyclesPerPass)
    mapping.runsGroups = false;
  return mapping;
}

struct Jit::State {
  config::Device device;
  std::unique_ptr<TargetMachine> machine;
  std::unique_ptr<orc::LLJIT> jit;
  std::uint64_t compiled = 0;
  Checking checking = Checking::Off;
  std::filesystem::path sourceFolder;
  CodeCache cache;
  config::IrSettings ir;
  std::string targetKey;

  std::string makeObject(std::string_view deviceIr, std::string_view kernel,
                         const CodeKind& kind) const;
};

Jit::Jit(config::Device device, const std::string& cpu, Checking checking,
         std::filesystem::path sourceFolder, CodeCache cache, config::IrSettings ir)
    : state_(std::make_shared<State>()) {
  orc::JITTargetMachineBuilder target = describeTarget(cpu);
  state_->device = std::move(device);
  state_->machine = valueOrThrow(target.createTargetMachine());
  state_->checking = checking;
  state_->ir = std::move(ir);
  state_->sourceFolder = std::move(sourceFolder);
  // Code for a debugger names files that last only for this run.
  if (!isForDebugger(checking))
    state_->cache = std::move(cache);
  state_->targetKey = keyOfTarget(*state_->machine, state_->device, checking);
  orc::LLJITBuilder builder;
  if (isForDebugger(checking))
    builder.setObjectLinkingLayerCreator(makeLinkerForDebuggers);
  state_->jit = valueOrThrow(builder.setJITTargetMachineBuilder(std::move(target))
                                 .setPlatformSetUp(orc::setUpInactivePlatform)
                                 .create());
  for (const std::string& library : supportLibraries())
    state_->jit->getMainJITDylib().addGenerator(
        valueOrThrow(orc::DynamicLibrarySearchGenerator::Load(library.c_str(), '\0')));
}

std::string Jit::State::makeObject(std::string_view deviceIr, std::string_view kernel,
                                   const CodeKind& kind) const {
  const std::optional<WaveMapping>& wave = kind.wave;
  // `describeKernel` has dumped and verified the same lowering.
  LoweredKernel lowered =
      lowerKernel(deviceIr, kernel, device, checking, {{}, {}}, kind.specialization);
  IrStages stages(ir, fmt::format("{}.{}", kernel, wave ? "lockstep" : "fibers"));
  const bool isDebugged = isForDebugger(checking);
  Module& module = *lowered.module;
  module.setTargetTriple(machine->getTargetTriple().str());
  module.setDataLayout(machine->createDataLayout());

  HostBuilder builder(lowered, device, kind.isDetailed);
  if (isDebugged) {
    exposeSources(module, sourceFolder);
    exposeVariables(builder, *lowered.function);
  }
  if (checking == Checking::Stepped)
    addLineStops(builder, *lowered.function);
  else if (checking != Checking::Off && wave)
    addScreenNotes(builder, *lowered.function);
  else if (checking != Checking::Off)
    instrumentKernel(builder, *lowered.function, checking);
  bool hasWalks = false;
  if (wave)
    hasWalks =
        emitWave(builder, lowered, *wave, featuresOf(*machine->getMCSubtargetInfo()), stages);
  else
    emitWorkItem(builder, *lowered.function);
  Function& entry = builder.entry();
  keepOnly(entry);
  if (checking == Checking::Stepped)
    addDebuggerSymbols(entry);
  cast<GlobalVariable>(module.getOrInsertGlobal(spillSizeName, builder.getInt64Ty()))
      ->setInitializer(builder.getInt64(builder.spillSize()));
  entry.addFnAttr(host::widestVectors.first, host::widestVectors.second);
  entry.addFnAttr("warn-stack-size", std::to_string(largestHostFrame));

  stages.after("emit", module);

  std::string faults;
  if (raw_string_ostream stream(faults); verifyFunction(entry, &stream))
    throw CodegenError("mppasim made invalid host code, which is a fault of its own: " + faults);
  const bool optimise = kind.isOptimised && !isDebugged;
  runPasses(entry, optimise ? hostPipeline : "mem2reg,dce", machine.get());
  if (optimise && hasWalks)
    runPasses(entry, walkPipeline, machine.get());
  if (optimise && wave)
    spillAroundRareCalls(entry);
  stages.after("tidy", module);
  machine->setOptLevel(optimise ? CodeGenOptLevel::Default : CodeGenOptLevel::None);

  lowered.context->setDiagnosticHandlerCallBack(noteFailure, &faults);
  const auto object = valueOrThrow(orc::SimpleCompiler(*machine)(module));
  if (!faults.empty())
    throw CodegenError("can't make host code: " + faults);
  return object->getBuffer().str();
}

std::string Jit::fetch(std::string_view deviceIr, std::string_view kernel, const CodeKind& kind,
                       const std::function<std::string()>& make) {
  if (!state_->cache)
    return make();
  const std::string kindKey = kind.key();
  const std::array<std::string_view, 5> key{"host code", state_->targetKey, kindKey, kernel,
                                            deviceIr};
  return state_->cache(key, make);
}

HostCode Jit::compile(std::string_view deviceIr, std::string_view kernel, const CodeKind& kind) {
  return load(
      fetch(deviceIr, kernel, kind, [&] { return state_->makeObject(deviceIr, kernel, kind); }));
}

HostCode Jit::findInCache(std::string_view deviceIr, std::string_view kernel,
                          const CodeKind& kind) {
  const std::string object = fetch(deviceIr, kernel, kind, [] { return std::string(); });
  return object.empty() ? HostCode() : load(object);
}

HostCode Jit::load(std::string_view object) {
  // All objects have the same symbols, so each gets a library of its own.
  orc::LLJIT& jit = *state_->jit;
  orc::JITDylib& library = valueOrThrow(jit.createJITDylib(std::to_string(++state_->compiled)));
  library.addToLinkOrder(jit.getMainJITDylib());
  const std::shared_ptr<void> memory(nullptr, [state = state_, &library](void*) {
    consumeError(state->jit->getExecutionSession().removeJITDylib(library));
  });
  if (Error error = jit.addObjectFile(library, MemoryBuffer::getMemBufferCopy(object)))
    throw CodegenError("can't load host code: " + toString(std::move(error)));
  return {valueOrThrow(jit.lookup(library, entryName)).toPtr<KernelEntry>(),
          *valueOrThrow(jit.lookup(library, spillSizeName)).toPtr<const std::uint64_t*>(), memory};
}

} // namespace mppasim::codegen
