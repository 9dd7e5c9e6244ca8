// The program behind `mppasim cc`.
#include "device_sim/config/device_file.h"
#include "device_sim/support/files.h"
#include "device_sim/support/text.h"
#include "runtime/compiler/build_log.h"
#include "tools/cc/assessment.h"
#include "tools/cc/inputs.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

namespace mppasim::tools {
namespace {

namespace fs = std::filesystem;

// One chip, with standard OpenCL C and with the dialect of its first toolchain.
constexpr std::string_view standardPreset = "mppa256";
constexpr std::string_view k1Preset = "mppa256-k1";

class OfflineBuild {
public:
  explicit OfflineBuild(const CcArguments& arguments)
      : arguments_(arguments), settings_(config::Settings::fromEnvironment(arguments.flags)),
        inputs_(arguments), output_(arguments.output) {
    if (output_.empty())
      output_ = fs::path(arguments.inputs.front())
                    .filename()
                    .replace_extension(arguments.makesObject    ? ".o"
                                       : arguments.makesLibrary ? ".a"
                                                                : ".bin");
    for (const std::string& input : arguments.inputs)
      if (std::error_code missing; fs::equivalent(output_, input, missing))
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
    const bool triesK1 =
        !isK1 && settings_.device.name == standardPreset && inputs_.isPlainProgram();
    if (!attempt.result.module) {
      if (triesK1 && buildFor(config::presetDevice(k1Preset)).result.module)
        fmt::print(stderr, "note: it compiles in the k1 dialect; add --device {}\n", k1Preset);
      return 1;
    }

    const compiler::Module& program = *attempt.result.module;
    write(program, attempt.result.pathsTried);
    if (program.kind != compiler::ModuleKind::Executable)
      return 0;
    const std::string table = program.kernels.empty() ? ""
                                                      : kernelTable(program, settings_) +
                                                            loopList(program, settings_.device,
                                                                     arguments_.showsSchedules);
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

  /// The binary also gets the program as `mppasim check` needs it.
  void write(compiler::Module program, const std::vector<std::string>& pathsTried) const {
    config::Settings checking = settings_;
    checking.check.isOn = true;
    checking.ir.dumpFolder.clear();
    if (const compiler::Result checked = inputs_.build(checking); checked.module)
      program.checkedBitcode = checked.module->bitcode;
    if (!arguments_.dependencyFile.empty())
      replaceFile(arguments_.dependencyFile, inputs_.dependencyRule(output_, pathsTried));
    const std::vector<std::byte> binary = compiler::saveBinary(program);
    createFile(output_).write({reinterpret_cast<const char*>(binary.data()), binary.size()});
  }

  [[nodiscard]] Attempt buildFor(const config::Device& device) const {
    config::Settings settings = settings_;
    settings.device = device;
    const bool isOwn = &device == &settings_.device;
    if (!isOwn) // This build only serves to give advice.
      settings.ir.dumpFolder.clear();
    Attempt attempt{inputs_.build(settings)};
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
      text = replaced(text, before + place, before + arguments_.inputs.front() + ':');
    return text.substr(1);
  }

  const CcArguments& arguments_;
  config::Settings settings_;
  Inputs inputs_;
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
