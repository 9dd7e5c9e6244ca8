#include "tools/mppasim/launch/launcher.h"

#include "device_sim/config/device_file.h"
#include "device_sim/results/run_json.h"
#include "tools/mppasim/cli/command_line.h"
#include "tools/mppasim/launch/diagnosis.h"
#include "tools/mppasim/launch/summary.h"

#include <fmt/ranges.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>

#include <fcntl.h>

namespace mppasim::tools {
namespace {

namespace fs = std::filesystem;

/// The folder of vendors then holds one entry, which both ocl-icd and Khronos's loader accept.
void makeOnlyPlatform(const RunFolder& folder) {
  folder.write("mppasim.icd", findRuntimeLibrary().string() + '\n');
  exportVariable("OCL_ICD_VENDORS", folder.path() / "");
  unsetenv("OCL_ICD_FILENAMES");
  unsetenv("OCL_ICD_DEFAULT_PLATFORM");
}

void prependTo(const char* variable, const std::string& entry) {
  const char* others = std::getenv(variable);
  exportVariable(variable, others == nullptr || *others == '\0' ? entry : entry + ':' + others);
}

/// LD_PRELOAD can't hold a path with a space, so the loader is left to find the library.
void preloadClocks(const RunFolder& folder) {
  const char* library = "libmppasim-clock.so";
  fs::create_symlink(findRuntimeLibrary().replace_filename(library), folder.path() / library);
  prependTo("LD_LIBRARY_PATH", folder.path());
  prependTo("LD_PRELOAD", library);
}

void exportSettings(const config::Flags& flags, const config::Settings& settings,
                    const RunFolder& folder) {
  for (const config::Option& option : config::allOptions())
    if (const auto given = flags.find(option.flag); given != flags.end())
      exportVariable(option.variable, given->second.back());

  // A copy, so that the command gets the device that was checked, from whatever directory.
  folder.write("device.toml", config::DeviceFile(settings.chip()).text());
  exportVariable("MPPASIM_DEVICE", folder.path() / "device.toml");
  exportVariable("MPPASIM_CACHE", settings.cache.empty() ? "off" : settings.cache);
  exportVariable("MPPASIM_DUMP_IR", settings.ir.dumpFolder);
  exportVariable("MPPASIM_SOURCES", settings.sources);
  exportVariable("MPPASIM_RUN_FOLDER", folder.path());
  exportVariable("MPPASIM_SUPPRESSIONS", settings.check.suppressions);
  unsetenv("MPPASIM_SARIF");
  unsetenv("MPPASIM_SET");
  unsetenv(config::execModeVariable);
  unsetenv("MPPASIM_JSON");
}

} // namespace

RunFolder::RunFolder() {
  std::string pattern = results::temporaryFolder() / "mppasim-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), pattern);
  path_ = pattern;
}

RunFolder::~RunFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void RunFolder::write(std::string_view name, std::string_view text) const {
  const fs::path file = path_ / name;
  Descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), file.c_str()).write(text);
}

fs::path ownExecutable() { return fs::read_symlink("/proc/self/exe"); }

fs::path findRuntimeLibrary() {
  fs::path library = ownExecutable().parent_path().parent_path() / "lib" / "libmppasim.so";
  if (!fs::exists(library))
    throw std::runtime_error(fmt::format(
        "{} is missing; the command needs it in the lib folder beside its own", library.string()));
  return library;
}

void exportVariable(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

void selectKernels(const std::vector<std::string>& names) {
  if (!names.empty())
    exportVariable("MPPASIM_KERNEL", fmt::to_string(fmt::join(names, ",")));
}

Launcher::Launcher(const config::Flags& flags)
    : settings_(config::Settings::fromEnvironment(flags)),
      journal_(results::Journal::create(folder_.path())) {
  makeOnlyPlatform(folder_);
  exportSettings(flags, settings_, folder_);
  if (settings_.simulatesHostClock)
    preloadClocks(folder_);
}

void Launcher::run(const std::vector<std::string>& command) {
  program_ = command[0];
  ending_ = runToEnd(command);
  record_ = std::make_unique<results::JournalReader>(journal_);
}

results::Invocation Launcher::invocation() const {
  if (ending_.signal != 0)
    return {program_, fmt::format("the program was ended by signal {}", ending_.signal)};
  if (ending_.status != 0)
    return {program_, fmt::format("the program ended with status {}", ending_.status)};
  return {program_, ending_.wasInterrupted ? "the program was interrupted" : ""};
}

Ending Launcher::report() const {
  Ending ending = ending_;
  if (ending.status == 0 && !record().complete())
    ending.status = failureStatus;
  std::string text = summarise(settings_.device, record());
  if (ending.signal != 0)
    text += fmt::format("mppasim: '{}' was ended by signal {} ({})\n", program_, ending.signal,
                        strsignal(ending.signal));
  try {
    results::writeRunFiles(settings_, record(), invocation());
  } catch (const std::system_error& error) {
    text += fmt::format("mppasim: {}\n", error.what());
    if (ending.status == 0)
      ending.status = failureStatus;
  }
  std::set<std::string> absent(settings_.kernels.begin(), settings_.kernels.end());
  if (!absent.empty())
    record().forEachLaunch(
        [&](const results::LaunchRecord& launch) { absent.erase(launch.kernel); });
  for (const std::string& name : absent)
    text += fmt::format("mppasim: no kernel named '{}' ran\n", name);
  if (!absent.empty() && ending.status == 0)
    ending.status = failureStatus;
  text += diagnose(settings_, record(), ending_.status != 0 || ending_.signal != 0);
  std::fputs(text.c_str(), stderr);
  return ending;
}

} // namespace mppasim::tools
