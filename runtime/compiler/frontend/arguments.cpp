// What Clang is told, for each language and device.
#include "runtime/compiler/frontend/frontend.h"

#include "device_sim/support/text.h"
#include "runtime/compiler/bitcode.h"
#include "runtime/compiler/dialects/k1/dialect.h"
#include "runtime/compiler/dialects/native/native.h"
#include "runtime/compiler/input_limits.h"

#include <fmt/format.h>

namespace mppasim::compiler {
namespace {

void requireOffered(const Options& options, const config::Device& device) {
  const auto refuse = [&](std::string_view reason) {
    throw OptionError(fmt::format("option '-cl-std={}' is not supported: {} {}", options.standard,
                                  device.name, reason));
  };
  if (device.openCl.isOpenCl12() && options.openClCVersion() > 120)
    refuse("goes up to CL1.2");
  if (options.isCxxForOpenCl() && !device.openCl.has("cl_ext_cxx_for_opencl"))
    refuse("lacks cl_ext_cxx_for_opencl");
}

std::vector<std::string> openClArguments(const TranslationUnit& unit) {
  requireOffered(unit.options, unit.device);
  const config::OpenClOffer& offer = unit.device.openCl;
  std::vector<std::string> arguments{
      unit.options.isCxxForOpenCl() ? "-xclcpp" : "-xcl",
      "-cl-std=" + unit.options.standard,
      "-cl-ext=-all",
      "-fdeclare-opencl-builtins",
      fmt::format("-include{}", preludePath),
      "-cl-kernel-arg-info",
      fmt::format("-D__OPENCL_VERSION__={}", offer.isOpenCl12() ? 120 : 300),
      "-D__IMAGE_SUPPORT__=1",
  };
  // Clang defines only those that change the language itself.
  for (const std::string_view extension : offer.extensions())
    arguments.insert(arguments.end(),
                     {fmt::format("-cl-ext=+{}", extension), fmt::format("-D{}", extension)});
  for (const std::string_view feature : offer.features()) {
    arguments.push_back(fmt::format("-cl-ext=+{}", feature));
    if (unit.options.openClCVersion() == 300)
      arguments.push_back(fmt::format("-D{}", feature));
  }
  if (offer.profile == config::Profile::Embedded)
    arguments.insert(arguments.end(),
                     {"-D__EMBEDDED_PROFILE__", "-cl-ext=+cles_khr_int64", "-Dcles_khr_int64"});
  llvm::append_range(arguments,
                     unit.isK1() ? k1::clangArguments(offer) : native::kernelArguments());
  return arguments;
}

} // namespace

std::vector<std::string> clangArguments(const TranslationUnit& unit) {
  std::vector<std::string> arguments{
      fmt::format("-triple={}", deviceTriple),
      "-nostdsysteminc",
      "-nobuiltininc",
      // No pass runs here. The level makes Clang emit lifetimes and the bodies of inline functions.
      "-O2",
      "-ffp-contract=on",
      // Kernels pun types, spin and read uninitialised values; none of it may cost them their code.
      "-relaxed-aliasing",
      "-fno-finite-loops",
      "-no-enable-noundef-analysis",
      "-Wno-null-dereference", // It says that the access will be deleted.
      "-fno-threadsafe-statics",
      "-fno-c++-static-destructors",
      "-fno-rtti",
      unit.isForChecks ? "-debug-info-kind=standalone" : "-debug-info-kind=line-tables-only",
      "-fdebug-compilation-dir=.",
      "-disable-pragma-debug-crash",
      // Clang's header would offer every extension that SPIR can express.
      "-U__SPIR__",
      "-U__SPIR",
      "-U__SPIR64__",
      "-U__SPIR64",
      fmt::format("-DMPPA_PAGE_SIZE={}", unit.device.pageSize),
      fmt::format("-DCL_MPPA_PAGE_SIZE_KALRAY={}", unit.device.pageSize),
  };
  const auto add = [&arguments](const char* option, std::string_view value) {
    arguments.emplace_back(option);
    arguments.emplace_back(value);
  };
  add("-main-file-name", unit.fileName);
  add("-ferror-limit", "50");
  add("-fbracket-depth", std::to_string(maxBracketDepth));
  llvm::append_range(arguments, unit.isNative()
                                    ? native::clangArguments(unit.language, unit.options)
                                    : openClArguments(unit));
  for (const std::string& macro : splitWords(unit.device.macros))
    add("-D", macro);
  llvm::append_range(arguments, unit.options.macroFlags);
  if (!unit.headers.empty())
    add("-I", embeddedHeaderFolder);
  for (const std::string& folder : unit.options.includeFolders)
    add("-I", folder);
  add("-I", ".");
  llvm::append_range(arguments, unit.options.frontendFlags);
  return arguments;
}

} // namespace mppasim::compiler
