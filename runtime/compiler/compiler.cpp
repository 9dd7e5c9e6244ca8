#include "runtime/compiler/compiler.h"

#include "runtime/compiler/binary/cache.h"
#include "runtime/compiler/bitcode.h"
#include "runtime/compiler/checked/as_written.h"
#include "runtime/compiler/compiler_thread.h"
#include "runtime/compiler/frontend/frontend.h"
#include "runtime/compiler/input_limits.h"
#include "runtime/compiler/options.h"
#include "runtime/compiler/pipeline.h"
#include "runtime/compiler/reflection.h"
#include "runtime/compiler/spirv/read_spirv.h"

#include <fmt/format.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

namespace mppasim::compiler {
namespace {

using LinkInputs = std::span<const std::shared_ptr<const Module>>;

/// One request's LLVM state, which lives and dies on the compiler's thread.
class Job {
public:
  Job(std::string_view source, const config::IrSettings& ir)
      : log_(source), stages_(ir, "program") {
    log_.listenTo(context_);
  }

  void compile(const TranslationUnit& unit) {
    code_ = runFrontend(unit, context_, dependencies_, log_);
  }

  void translate(std::string_view spirv, const Options& options, bool isForChecks) {
    code_ = readSpirv(spirv, options, context_, dependencies_, log_);
    if (code_ && isForChecks)
      wantAsWritten(*code_);
  }

  void link(std::span<const std::string_view> inputs) {
    auto linked = std::make_unique<llvm::Module>(mainFileName, context_);
    llvm::Linker linker(*linked);
    for (const std::string_view input : inputs) {
      std::unique_ptr<llvm::Module> code = readBitcode(input, context_, log_);
      if (!code || linker.linkInModule(std::move(code)))
        return;
    }
    code_ = std::move(linked);
  }

  Result finish(ModuleKind kind, const Options& options, const config::Device& device) {
    if (code_ && !options.optimize)
      disableOptimization(*code_);
    if (!code_ ||
        (kind == ModuleKind::Executable && !makeDeviceIr(*code_, device.compiler, log_, stages_)))
      return {Status::Failure, options.notes + log_.text(), nullptr};
    auto module = std::make_shared<Module>();
    module->kind = kind;
    module->bitcode = std::make_shared<const std::string>(writeBitcode(*code_));
    if (kind == ModuleKind::Executable)
      describeExecutable(*code_, *module);
    return {Status::Success, options.notes + log_.text(), std::move(module)};
  }

  [[nodiscard]] const Dependencies& dependencies() const { return dependencies_; }

private:
  BuildLog log_;
  codegen::IrStages stages_;
  Dependencies dependencies_;
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> code_;
};

/// Takes the result from the cache, or has `work` make it.
Result runJob(const config::Settings& settings, std::span<const std::string_view> request,
              std::string_view source, llvm::function_ref<Result(Job&)> work) {
  const CacheSlot slot(settings.cache, request);
  if (std::optional<Result> cached = slot.load())
    return std::move(*cached);
  Result result;
  runOnCompilerThread([&] {
    Job job(source, settings.ir);
    result = work(job);
    for (const auto& [path, state] : job.dependencies().paths)
      result.pathsTried.push_back(path);
    slot.store(result, job.dependencies());
  });
  return result;
}

/// Applies to stored binaries too, which may have been made for a larger device.
void checkDataFits(const Footprint& data, const config::Device& device) {
  if (data.size > device.globalMemory)
    throw std::runtime_error(fmt::format(
        "the program's constants and variables take {} bytes, but {} has {} of global memory; the "
        "largest is '{}' ({} bytes)",
        data.size, device.name, device.globalMemory, data.variables.front().name,
        data.variables.front().size));
}

Result reportingErrors(const config::Device& device, llvm::function_ref<Result()> request) {
  const auto refuse = [](Status status, const std::exception& error) {
    BuildLog log;
    log.error(error.what());
    return Result{status, log.text(), nullptr};
  };
  try {
    Result result = request();
    if (result.module)
      checkDataFits(result.module->data, device);
    return result;
  } catch (const OptionError& error) {
    return refuse(Status::InvalidOptions, error);
  } catch (const std::runtime_error& error) {
    return refuse(Status::Failure, error);
  }
}

void checkSourceSize(std::string_view name, std::string_view text) {
  if (text.size() > maxSourceBytes)
    throw std::runtime_error(fmt::format("'{}' has {} bytes, and the limit is {} MiB", name,
                                         text.size(), maxSourceBytes >> 20));
}

/// All that the compiler takes from the device.
std::string describeTarget(const config::Device& device) {
  std::string target = fmt::format("{} {} {} {:x} {}", device.pageSize, device.openCl.isOpenCl12(),
                                   device.openCl.profile == config::Profile::Embedded,
                                   device.openCl.listed, device.macros);
  if (device.dialect == config::Dialect::K1)
    target += fmt::format(" k1 {} {}", device.stackSize, device.stackFrame);
  return device.compiler.splitsVloads ? target + " split vloads" : target;
}

std::string describeRequest(const config::Settings& settings, ModuleKind kind) {
  return fmt::format("{}{}", kind == ModuleKind::Executable ? "build" : "compile",
                     settings.needsKernelsAsWritten() ? " to check" : "");
}

/// `optionWords` are those that the unit's options were made from.
Result translateSource(const config::Settings& settings, const TranslationUnit& unit,
                       std::span<const std::string_view> optionWords, ModuleKind kind) {
  checkSourceSize(unit.fileName, unit.source);
  const std::string step = describeRequest(settings, kind);
  const std::string target = describeTarget(settings.device);
  std::vector<std::string_view> request{step, target, unit.fileName, unit.source};
  llvm::append_range(request, optionWords);
  for (const Header& header : unit.headers) {
    checkSourceSize(header.name, header.text);
    request.insert(request.end(), {header.name, header.text});
  }
  return runJob(settings, request, unit.source, [&](Job& job) {
    job.compile(unit);
    return job.finish(kind, unit.options, settings.device);
  });
}

Result translateOpenCl(const config::Settings& settings, std::string_view source,
                       std::string_view options, std::span<const Header> headers, ModuleKind kind) {
  return translateSource(settings,
                         {source, headers, parseOptions(options, Stage::Compile), settings.device,
                          settings.needsKernelsAsWritten()},
                         {&options, 1}, kind);
}

const std::string& bitcodeFor(const config::Settings& settings, const Module& module) {
  return settings.needsKernelsAsWritten() && module.checkedBitcode ? *module.checkedBitcode
                                                                   : *module.bitcode;
}

Result linkInputs(const config::Settings& settings, LinkInputs inputs, std::string_view optionText,
                  Stage stage) {
  const Options options = parseOptions(optionText, stage);
  if (inputs.empty())
    throw std::runtime_error("there is nothing to link");
  const std::string target = describeTarget(settings.device);
  std::vector<std::string_view> request{"link", target, optionText};
  const std::size_t firstInput = request.size();
  for (const std::shared_ptr<const Module>& input : inputs) {
    if (input->kind == ModuleKind::Executable)
      throw std::runtime_error("only objects and libraries can be linked, not executables");
    request.emplace_back(bitcodeFor(settings, *input));
  }
  return runJob(settings, request, {}, [&](Job& job) {
    job.link(std::span(request).subspan(firstInput));
    return job.finish(options.createLibrary ? ModuleKind::Library : ModuleKind::Executable, options,
                      settings.device);
  });
}

} // namespace

std::string binaryTag(const config::Settings& settings) {
  constexpr std::size_t digits = 12;
  const std::string target = describeTarget(settings.device);
  return fingerprintOfRequest(std::array<std::string_view, 1>{target}).substr(0, digits) +
         (settings.needsKernelsAsWritten() ? "+check" : "");
}

Compiler::Compiler(config::Settings settings) : settings_(std::move(settings)) {}

Result Compiler::build(std::string_view source, std::string_view options) const {
  return reportingErrors(settings_.device, [&] {
    return translateOpenCl(settings_, source, options, {}, ModuleKind::Executable);
  });
}

Result Compiler::build(std::shared_ptr<const Module> binary, std::string_view options) const {
  return reportingErrors(settings_.device, [&] {
    if (binary->kind != ModuleKind::Executable)
      return linkInputs(settings_, {&binary, 1}, options, Stage::Compile);
    // The options change nothing, but must be valid.
    const std::string notes = parseOptions(options, Stage::Compile).notes;
    if (settings_.needsKernelsAsWritten() && binary->checkedBitcode)
      return loadBinary(saveBinary({.kind = binary->kind, .bitcode = binary->checkedBitcode}));
    return Result{Status::Success, notes, std::move(binary)};
  });
}

Result Compiler::compile(std::string_view source, std::string_view options,
                         std::span<const Header> headers) const {
  return reportingErrors(settings_.device, [&] {
    return translateOpenCl(settings_, source, options, headers, ModuleKind::Object);
  });
}

Result Compiler::compile(const SourceFile& file, std::string_view options,
                         std::span<const std::string> nativeFlags) const {
  return reportingErrors(settings_.device, [&] {
    const bool isNative = file.language != Language::OpenCl;
    const TranslationUnit unit{.source = file.text,
                               .options = isNative ? parseNativeOptions(nativeFlags)
                                                   : parseOptions(options, Stage::Compile),
                               .device = settings_.device,
                               .isForChecks = settings_.needsKernelsAsWritten(),
                               .language = file.language,
                               .fileName = file.name};
    std::vector<std::string_view> words{options};
    llvm::append_range(words, nativeFlags);
    return translateSource(settings_, unit, words, ModuleKind::Object);
  });
}

Result Compiler::translate(const SpirvModule& spirv, std::string_view optionText,
                           ModuleKind kind) const {
  return reportingErrors(settings_.device, [&] {
    const Options options = parseOptions(optionText, Stage::Compile);
    const std::string step = describeRequest(settings_, kind);
    const std::string target = describeTarget(settings_.device);
    const std::array<std::string_view, 5> request{"SPIR-V", step, target, optionText,
                                                  spirv.bytes()};
    return runJob(settings_, request, {}, [&](Job& job) {
      job.translate(spirv.bytes(), options, settings_.needsKernelsAsWritten());
      return job.finish(kind, options, settings_.device);
    });
  });
}

Result Compiler::link(LinkInputs inputs, std::string_view options) const {
  return reportingErrors(settings_.device,
                         [&] { return linkInputs(settings_, inputs, options, Stage::Link); });
}

} // namespace mppasim::compiler
