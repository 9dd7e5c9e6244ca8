#include "runtime/core/program.h"

#include "device_sim/support/hash.h"
#include "device_sim/support/text.h"
#include "runtime/compiler/embedded_sources.h"
#include "runtime/core/error.h"
#include "runtime/core/process.h"
#include "runtime/core/simulator.h"

#include <algorithm>

namespace mppasim::core {
namespace {

compiler::Result runStep(const Program::Step& step, const compiler::Compiler& compiler,
                         const ModulePointer& binary) {
  try {
    const ExitGuard guard;
    return step(compiler, binary);
  } catch (const std::exception& error) {
    return {compiler::Status::Failure, fmt::format("error: {}\n", error.what()), nullptr};
  }
}

/// The main source of a binary, or all sources of a linked program.
std::string textOf(const compiler::Module& module) {
  const ExitGuard guard;
  std::string all;
  for (compiler::Header& source : compiler::embeddedSources(module)) {
    if (source.name == results::unnamedSource)
      return std::move(source.text);
    all += source.text;
  }
  return all.empty() ? *module.bitcode : all;
}

} // namespace

const compiler::KernelInfo* Build::findKernel(std::string_view name) const {
  if (!code)
    return nullptr;
  const auto found = std::ranges::find(module->kernels, name, &compiler::KernelInfo::name);
  return found == module->kernels.end() ? nullptr : &*found;
}

bool Build::defines(const compiler::KernelInfo& kernel) const {
  const auto areAlike = [](const compiler::Parameter& a, const compiler::Parameter& b) {
    return a.kind == b.kind && a.size == b.size && a.baseTypeName == b.baseTypeName;
  };
  const compiler::KernelInfo* own = findKernel(kernel.name);
  return own == &kernel ||
         (own != nullptr && std::ranges::equal(own->parameters, kernel.parameters, areAlike));
}

compiler::Result loadBinary(std::span<const std::byte> binary) {
  const ExitGuard guard;
  return compiler::loadBinary(binary);
}

Program::Program(Context& context, Devices devices)
    : ContextObject(context), origin_(Origin::Link), devices_(std::move(devices)) {
  for (const Ref<Device>& device : devices_)
    builds_[device.get()] = std::make_shared<Build>();
}

Program::Program(Context& context, std::string source) : Program(context, context.devices()) {
  origin_ = Origin::Source;
  source_ = std::move(source);
}

Program::Program(Context& context, compiler::SpirvModule spirv, std::span<const std::byte> bytes)
    : Program(context, context.devices()) {
  origin_ = Origin::Spirv;
  il_.assign(bytes.begin(), bytes.end());
  spirv_ = std::make_unique<compiler::SpirvModule>(std::move(spirv));
}

Program::Program(Context& context, Devices devices, std::span<const ModulePointer> binaries)
    : Program(context, std::move(devices)) {
  origin_ = Origin::Binary;
  for (std::size_t i = 0; i < binaries.size(); ++i)
    builds_[devices_[i].get()] = std::make_shared<Build>(Build{.module = binaries[i]});
}

compiler::SpirvModule Program::spirv() const {
  const std::scoped_lock lock(mutex_);
  return *spirv_;
}

void Program::specialize(cl_uint id, std::span<const std::byte> value) {
  const std::scoped_lock lock(mutex_);
  const std::size_t size = spirv_->sizeOfConstant(id).value_or(0);
  require(size != 0, CL_INVALID_SPEC_ID, "the module has no specialisation constant {}", id);
  require(size == value.size(), CL_INVALID_VALUE,
          "specialisation constant {} takes {} bytes, not {}", id, size, value.size());
  spirv_->specialize(id, value);
}

std::shared_ptr<const Build> Program::buildFor(const Device& device) const {
  const std::scoped_lock lock(mutex_);
  return builds_.at(&device);
}

std::vector<std::shared_ptr<const Build>> Program::executables() const {
  std::vector<std::shared_ptr<const Build>> found;
  for (const Ref<Device>& device : devices_)
    if (auto build = buildFor(*device); build->code)
      found.push_back(std::move(build));
  return found;
}

ModulePointer Program::executable() const {
  const auto builds = executables();
  require(!builds.empty(), CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
  return builds.front()->module;
}

bool Program::definesAlike(const compiler::KernelInfo& kernel) const {
  return std::ranges::all_of(executables(),
                             [&](const auto& build) { return build->defines(kernel); });
}

compiler::Result Program::build(const Devices& wanted, const std::string& options,
                                const Step& step) {
  Devices devices;
  for (const Ref<Device>& device : devices_)
    if (std::ranges::any_of(wanted, [&](const auto& whole) { return device->isPartOf(*whole); }))
      devices.push_back(device);
  beginBuild(devices, options);
  compiler::Result outcome{compiler::Status::Success};
  std::map<ModulePointer, compiler::Result> results;
  for (const Ref<Device>& device : devices) {
    const auto [entry, isNew] = results.try_emplace(buildFor(*device)->module);
    auto& [binary, result] = *entry;
    if (isNew)
      result = runStep(step, context().simulator().compiler, binary);
    endBuild(*device, result);
    if (result.status != compiler::Status::Success)
      outcome = result;
  }
  return outcome;
}

void Program::beginBuild(const Devices& devices, const std::string& options) {
  const std::scoped_lock lock(mutex_);
  require(pins_ == 0, CL_INVALID_OPERATION, "the program still has kernel objects");
  for (const Ref<Device>& device : devices)
    require(builds_[device.get()]->status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
            "the program is being built already");
  for (const Ref<Device>& device : devices) {
    auto& build = builds_[device.get()];
    // A binary stays, so that a build with wrong options can be tried again.
    build = std::make_shared<Build>(Build{CL_BUILD_IN_PROGRESS, options, "",
                                          origin_ == Origin::Binary ? build->module : nullptr});
  }
}

void Program::endBuild(const Device& device, const compiler::Result& result) {
  auto build = std::make_shared<Build>(*buildFor(device));
  build->log = result.log;
  build->status = result.module ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  if (result.module)
    build->module = result.module;
  if (result.module && result.module->kind == compiler::ModuleKind::Executable) {
    // Devices that share a module also share its host code, unless each needs its own variables.
    for (const auto& other : executables())
      if (other->module == result.module && result.module->variableBytes == 0)
        build->code = other->code;
    if (!build->code)
      build->code = context().simulator().executor.load(result.module->bitcode);
    build->name = {hashOf(*result.module->bitcode),
                   results::labelOf(origin_ == Origin::Source ? source_ : textOf(*result.module)),
                   std::string(trimmed(build->options))};
    context().observers().notify(&results::Observer::built, build->name);
  }
  const std::scoped_lock lock(mutex_);
  builds_[&device] = std::move(build);
}

Program::Pin::Pin(Program& program) : program_(program) {
  const std::scoped_lock lock(program.mutex_);
  ++program.pins_;
}

} // namespace mppasim::core
