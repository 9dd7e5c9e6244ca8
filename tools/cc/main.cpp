// The program behind `mppasim cc`.
#include "device_sim/config/device_file.h"
#include "device_sim/support/files.h"
#include "device_sim/support/text.h"
#include "runtime/compiler/build_log.h"
#include "runtime/compiler/input_limits.h"
#include "tools/cc/assessment.h"
#include "tools/mppasim/cli/cc_arguments.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

namespace mppasim::tools {
namespace {

namespace fs = std::filesystem;

// One chip, with standard OpenCL C and with the dialect of its first toolchain.
constexpr std::string_view standardPreset = "mppa256";
constexpr std::string_view k1Preset = "mppa256-k1";

std::string readSource(const fs::path& path) {
  std::string text = openToRead(path).read(compiler::maxSourceBytes + 1);
  if (text.size() > compiler::maxSourceBytes)
    throw std::runtime_error(fmt::format("{}: a source may have at most {}", path.string(),
                                         bytesText(compiler::maxSourceBytes)));
  return text;
}

/// In the syntax of clBuildProgram. As for a C compiler, headers may lie beside the source.
std::string buildOptions(const CcArguments& arguments) {
  std::string options;
  const auto add = [&options](std::string_view option, const std::string& value) {
    options += fmt::format("{} \"{}\" ", option, replaced(value, "\"", "\\\""));
  };
  if (arguments.source.has_parent_path())
    add("-I", arguments.source.parent_path());
  for (const std::string& folder : arguments.includeFolders)
    add("-I", folder);
  for (const std::string& macro : arguments.macros)
    add("-D", macro);
  return options + arguments.options;
}

class OfflineBuild {
public:
  explicit OfflineBuild(const CcArguments& arguments)
      : arguments_(arguments), settings_(config::Settings::fromEnvironment(arguments.flags)),
        source_(readSource(arguments.source)), output_(arguments.output) {
    if (output_.empty())
      output_ = arguments.source.filename().replace_extension(".bin");
    if (std::error_code missing; fs::equivalent(output_, arguments.source, missing))
      throw std::runtime_error(
          fmt::format("the binary would overwrite the source, {}", output_.string()));
  }

  /// Gives the exit status.
  [[nodiscard]] int run() const {
    const Attempt attempt = buildFor(settings_.device);
    fmt::print(stderr, "{}", withFileName(attempt.result.log + attempt.refusals));
    if (attempt.result.status == compiler::Status::InvalidOptions)
      return failureStatus;
    const bool isK1 = settings_.device.dialect == config::Dialect::K1;
    const bool triesK1 = !isK1 && settings_.device.name == standardPreset;
    if (!attempt.result.module) {
      if (triesK1 && buildFor(config::presetDevice(k1Preset)).result.module)
        fmt::print(stderr, "note: it compiles in the k1 dialect; add --device {}\n", k1Preset);
      return 1;
    }

    const compiler::Module& program = *attempt.result.module;
    const std::string table = program.kernels.empty() ? ""
                                                      : kernelTable(program, settings_) +
                                                            loopList(program, settings_.device,
                                                                     arguments_.showsSchedules);
    const std::vector<std::byte> binary = compiler::saveBinary(program);
    createFile(output_).write({reinterpret_cast<const char*>(binary.data()), binary.size()});
    fmt::print(report(), "{}: {} for {}\n{}", output_.string(),
               counted(program.kernels.size(), "kernel", "kernels"), settings_.device.name,
               withFileName(table));
    const bool suitsK1 = isK1 ? attempt.result.log.empty() : !triesK1 || reportOnK1();
    return arguments_.isStrict && !(suitsK1 && attempt.refusals.empty()) ? 1 : 0;
  }

private:
  struct Attempt {
    compiler::Result result;
    std::string refusals;
  };

  /// Standard output, unless the binary goes there.
  [[nodiscard]] std::FILE* report() const { return output_ == "-" ? stderr : stdout; }

  [[nodiscard]] Attempt buildFor(const config::Device& device) const {
    config::Settings settings = settings_;
    settings.device = device;
    const bool isOwn = &device == &settings_.device;
    if (!isOwn) // This build only serves to give advice.
      settings.ir.dumpFolder.clear();
    Attempt attempt{compiler::Compiler(settings).build(source_, buildOptions(arguments_))};
    // With --as-gpu these are the porting list.
    if (attempt.result.module)
      attempt.refusals = refusals(*attempt.result.module, isOwn ? settings_.chip() : device);
    return attempt;
  }

  /// Whether all is well there.
  [[nodiscard]] bool reportOnK1() const {
    const Attempt attempt = buildFor(config::presetDevice(k1Preset));
    const std::string objections = attempt.result.log + attempt.refusals;
    if (objections.empty())
      fmt::print(report(), "Under {}, nothing would break.\n", k1Preset);
    else
      fmt::print(report(), "Under {}:\n{}", k1Preset, withFileName(objections));
    return objections.empty();
  }

  /// The compiler knows only the text, as it does for a host program.
  [[nodiscard]] std::string withFileName(std::string text) const {
    const std::string place = fmt::format("{}:", compiler::mainFileName);
    text.insert(0, 1, '\n');
    for (const std::string before : {"\n", " from ", " at "})
      text = replaced(text, before + place, before + arguments_.source.string() + ':');
    return text.substr(1);
  }

  const CcArguments& arguments_;
  config::Settings settings_;
  std::string source_;
  fs::path output_;
};

} // namespace
} // namespace mppasim::tools

int main(int argc, char** argv) {
  using namespace mppasim::tools;
  try {
    CommandLine line("mppasim cc", "", {argv + std::min(argc, 1), argv + argc});
    const CcArguments arguments(line);
    return OfflineBuild(arguments).run();
  } catch (const UsageExit& usage) {
    return usage.status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mppasim: %s\n", error.what());
    return failureStatus;
  }
}
