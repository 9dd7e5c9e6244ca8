#include "device_sim/config/settings.h"

#include "device_sim/config/device_file.h"
#include "device_sim/config/quantity.h"
#include "device_sim/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

namespace mppasim::config {
namespace {

namespace fs = std::filesystem;

constexpr Bounds threadBounds{Quantity::Count, 1, 1024};
constexpr Bounds timeoutBounds{Quantity::Duration, 0, 1000 * 3'600'000ULL};

/// A setting's text, and the flag or variable that gave it.
struct Choice {
  std::string_view text;
  std::string_view origin;

  [[nodiscard]] std::string word() const { return lowerCase(trimmed(text)); }
  [[noreturn]] void refuse(std::string_view expected) const {
    throw SettingsError(fmt::format("{} must be {}, not '{}'", origin, expected, text));
  }
};

std::string_view variableText(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? "" : text;
}

/// Weakest first. An empty variable counts as unset.
std::vector<Choice> choicesFor(const Option& option, const Flags& flags) {
  std::vector<Choice> choices;
  if (const std::string_view text = variableText(option.variable); !text.empty())
    choices.push_back({text, option.variable});
  if (const auto given = flags.find(option.flag); given != flags.end())
    for (const std::string& text : given->second)
      choices.push_back({text, option.flag});
  return choices;
}

std::optional<Engine> engineFrom(const Choice& choice) {
  for (const Engine engine : {Engine::Fibers, Engine::Lockstep})
    if (choice.word() == nameOf(engine))
      return engine;
  if (choice.word() != "auto")
    choice.refuse("auto, fibers or lockstep");
  return std::nullopt;
}

bool switchFrom(const Choice& choice) {
  const std::string word = choice.word();
  if (word == "1" || word == "true" || word == "yes" || word == "on")
    return true;
  if (word != "0" && word != "false" && word != "no" && word != "off")
    choice.refuse("1 or 0");
  return false;
}

std::optional<std::chrono::milliseconds> timeoutFrom(const Choice& choice) {
  const std::chrono::milliseconds timeout(timeoutBounds.parse(choice.text, choice.origin));
  return timeout.count() == 0 ? std::nullopt : std::optional(timeout);
}

/// Absolute, because the program may change its directory before the path is used.
fs::path pathFrom(const Choice& choice) {
  std::error_code error;
  fs::path path = fs::absolute(choice.text, error);
  if (error || choice.text == "-")
    choice.refuse("a path");
  return path;
}

/// Leaves the file as it was, or absent.
bool isWritable(const fs::path& path) {
  if (const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
      file >= 0) {
    close(file);
    unlink(path.c_str());
    return true;
  }
  if (errno != EEXIST)
    return false;
  if (std::error_code ignored; fs::is_directory(path, ignored)) {
    errno = EISDIR;
    return false;
  }
  return access(path.c_str(), W_OK) == 0 || errno == ENOENT;
}

fs::path outputFrom(const Choice& choice) {
  if (choice.text == "-")
    return "-";
  fs::path path = pathFrom(choice);
  if (!isWritable(path))
    throw SettingsError(
        fmt::format("{}: can't write '{}': {}", choice.origin, choice.text, std::strerror(errno)));
  return path;
}

fs::path defaultCache() {
  // The XDG specification says to ignore a relative path.
  if (const fs::path caches = variableText("XDG_CACHE_HOME"); caches.is_absolute())
    return caches / "mppasim";
  if (const fs::path home = variableText("HOME"); home.is_absolute())
    return home / ".cache" / "mppasim";
  return {};
}

constexpr Option deviceOption{"--device", "MPPASIM_DEVICE", "PRESET|FILE",
                              "The simulated device; mppa256 by default"};
constexpr Option setOption{"--set", "MPPASIM_SET", "KEY=VALUE",
                           "Change a key of the device; may be repeated"};

struct PlainOption {
  Option option;
  void (*apply)(Settings&, const Choice&);
};

constexpr PlainOption plainOptions[] = {
    {{.flag = "--as-gpu",
      .variable = "MPPASIM_AS_GPU",
      .help = "Pose as a GPU, with large work-groups and stacks",
      .changesResults = true},
     [](Settings& settings, const Choice& choice) {
       if (switchFrom(choice))
         settings.strictDevice = std::exchange(settings.device, posingAsGpu(settings.device));
     }},
    {{.flag = "--host-clock",
      .variable = "MPPASIM_HOST_CLOCK",
      .valueName = "real|simulated",
      .help = "The time that the program's clocks show while it waits",
      .changesResults = true},
     [](Settings& settings, const Choice& choice) {
       settings.simulatesHostClock = choice.word() == "simulated";
       if (!settings.simulatesHostClock && choice.word() != "real")
         choice.refuse("real or simulated");
     }},
    {{"--engine", "MPPASIM_ENGINE", "auto|fibers|lockstep", "How kernels run on the host"},
     [](Settings& settings, const Choice& choice) { settings.engine = engineFrom(choice); }},
    {{"--threads", "MPPASIM_THREADS", "N", "Host threads; one for each core by default"},
     [](Settings& settings, const Choice& choice) {
       settings.threads = static_cast<unsigned>(threadBounds.parse(choice.text, choice.origin));
     }},
    {{"--json", "MPPASIM_JSON", "FILE", "Write every launch and finding to FILE"},
     [](Settings& settings, const Choice& choice) { settings.json = outputFrom(choice); }},
    {{"--timeout", "MPPASIM_TIMEOUT", "TIME", "End a launch after this host time, as in 10s"},
     [](Settings& settings, const Choice& choice) { settings.timeout = timeoutFrom(choice); }},
    {{.flag = "--shuffle",
      .variable = "MPPASIM_SHUFFLE",
      .valueName = "SEED",
      .help = "Run commands and groups in another legal order",
      .changesResults = true},
     [](Settings& settings, const Choice& choice) {
       settings.shuffle = Bounds{Quantity::Count, 0, UINT32_MAX}.parse(choice.text, choice.origin);
     }},
    {{"--jit-cpu", "MPPASIM_JIT_CPU", "CPU", "Make host code for this CPU, as in haswell"},
     [](Settings& settings, const Choice& choice) { settings.jitCpu = choice.word(); }},
    {{"--cache", "MPPASIM_CACHE", "FOLDER|off", "Where compiled programs are kept"},
     [](Settings& settings, const Choice& choice) {
       settings.cache = choice.word() == "off" ? fs::path() : pathFrom(choice);
     }},
    {{.flag = "--sources",
      .variable = "MPPASIM_SOURCES",
      .valueName = "FOLDER",
      .help = "Write each program's source there, and build it as it is edited there",
      .changesResults = true},
     [](Settings& settings, const Choice& choice) {
       settings.sources = pathFrom(choice);
       if (std::error_code error; !fs::create_directories(settings.sources, error) && error)
         throw SettingsError(fmt::format("{}: can't make the folder '{}': {}", choice.origin,
                                         choice.text, error.message()));
     }},
    {{"--dump-ir", "MPPASIM_DUMP_IR", "FOLDER", "Write the IR after each stage of compilation"},
     [](Settings& settings, const Choice& choice) {
       settings.ir.dumpFolder = pathFrom(choice);
       settings.cache.clear(); // Cached code goes through no stages.
     }},
    {{"", "MPPASIM_VERIFY_IR", "", "Run LLVM's verifier after each stage of compilation"},
     [](Settings& settings, const Choice& choice) { settings.ir.verifies = switchFrom(choice); }},
    {{"--log-errors", "MPPASIM_LOG_ERRORS", "", "Print the reason for every OpenCL error"},
     [](Settings& settings, const Choice& choice) { settings.logApiErrors = switchFrom(choice); }},
    {{"--sarif", "MPPASIM_SARIF", "FILE", "Write the findings to FILE as SARIF", true},
     [](Settings& settings, const Choice& choice) { settings.check.sarif = outputFrom(choice); }},
    {{"--suppressions", "MPPASIM_SUPPRESSIONS", "FILE", "Pass over the findings that FILE lists",
      true},
     [](Settings& settings, const Choice& choice) {
       settings.check.suppressions = pathFrom(choice);
     }},
    {{"--same-value-races", "MPPASIM_SAME_VALUE_RACES", "",
      "Also report racing writes of one value", true},
     [](Settings& settings, const Choice& choice) {
       settings.check.reportsSameValue = switchFrom(choice);
     }},
    {{"--break", "MPPASIM_BREAK", "", "Stop at each finding if a debugger is attached", true},
     [](Settings& settings, const Choice& choice) { settings.check.breaks = switchFrom(choice); }},
    {{"", "MPPASIM_CHECK", "", "Look for defects"},
     [](Settings& settings, const Choice& choice) { settings.check.isOn = switchFrom(choice); }},
    {{"", "MPPASIM_TRACE", "FILE", "Record a trace in FILE, or add to the one that is there"},
     [](Settings& settings, const Choice& choice) {
       if (choice.text == "-")
         choice.refuse("a file");
       settings.trace = outputFrom(choice);
     }},
    {{"", "MPPASIM_FAULT_BUDGET", "N", "How many faults of each kernel a new trace keeps singly"},
     [](Settings& settings, const Choice& choice) {
       settings.faultBudget = faultBudgetBounds.parse(choice.text, choice.origin);
     }},
    {{"", "MPPASIM_KERNEL", "NAME", "The only kernels to trace or check"},
     [](Settings& settings, const Choice& choice) {
       settings.kernels = splitWords(choice.text, ", ");
     }},
    {{"", "MPPASIM_DEBUG_KERNEL", "NAME", "The kernel that gdb follows"},
     [](Settings& settings, const Choice& choice) { settings.debug.kernel = choice.text; }},
    {{"", "MPPASIM_DEBUG_ITEM", "X[,Y[,Z]]", "The work-item that gdb follows"},
     [](Settings& settings, const Choice& choice) {
       settings.debug.item = parseWorkItem(choice.text, choice.origin);
     }},
    {{"", "MPPASIM_TUNE_SHAPES", "N", "How many other work-groups to try for a launch"},
     [](Settings& settings, const Choice& choice) {
       settings.tune.shapes =
           Bounds{Quantity::Count, 0, UINT32_MAX}.parse(choice.text, choice.origin);
     }},
    {{"", "MPPASIM_TUNE_KERNEL", "NAME", "The only kernel to tune"},
     [](Settings& settings, const Choice& choice) { settings.tune.kernel = choice.text; }},
    {{"", "MPPASIM_RUN_FOLDER", "FOLDER", "Where the launcher collects launches"},
     [](Settings& settings, const Choice& choice) { settings.runFolder = pathFrom(choice); }},
};

} // namespace

unsigned usableCores() {
  cpu_set_t cores;
  const unsigned count = sched_getaffinity(0, sizeof cores, &cores) == 0
                             ? static_cast<unsigned>(CPU_COUNT(&cores))
                             : std::thread::hardware_concurrency();
  return std::clamp<unsigned>(count, threadBounds.least, threadBounds.most);
}

std::vector<Option> allOptions() {
  std::vector<Option> options{deviceOption, setOption};
  for (const PlainOption& plain : plainOptions)
    options.push_back(plain.option);
  return options;
}

std::map<std::string, std::string> optionVariables() {
  std::map<std::string, std::string> values;
  values[execModeVariable] = variableText(execModeVariable);
  for (const Option& option : allOptions())
    values[option.variable] = variableText(option.variable);
  return values;
}

std::array<std::uint64_t, 3> parseWorkItem(std::string_view text, std::string_view origin) {
  std::array<std::uint64_t, 3> id{};
  const std::vector<std::string> numbers = splitWords(text, ", ()");
  if (numbers.empty() || numbers.size() > id.size())
    Choice{text, origin}.refuse("one to three numbers, as in 3,12");
  std::ranges::transform(numbers, id.begin(), [&](const std::string& number) {
    return Bounds{Quantity::Count, 0, INT64_MAX}.parse(number, origin);
  });
  return id;
}

std::string decisiveOptions(const Flags& flags) {
  std::string text;
  for (const PlainOption& plain : plainOptions)
    if (const std::vector<Choice> choices = choicesFor(plain.option, flags);
        plain.option.changesResults && !choices.empty())
      text += fmt::format("{}={} ", plain.option.flag, choices.back().text);
  return text;
}

Device posingAsGpu(Device device) {
  const Device wide = presetDevice("mppa256-wide");
  device.maxWorkGroupSize = std::max(device.maxWorkGroupSize, wide.maxWorkGroupSize);
  device.stackSize = std::max(device.stackSize, wide.stackSize);
  return device;
}

fs::path outputPath(std::string_view path, std::string_view flag) {
  return outputFrom({path, flag});
}

DeviceFile chosenDevice(const Flags& flags) {
  const std::vector<Choice> devices = choicesFor(deviceOption, flags);
  DeviceFile file = DeviceFile::load(devices.empty() ? presetNames().front() : devices.back().text);
  if (const Choice mode{variableText(execModeVariable), execModeVariable}; !mode.text.empty()) {
    if (mode.word() != "lw" && mode.word() != "spmd")
      mode.refuse("LW or SPMD");
    file.apply(mode.word() == "lw" ? "dispatch.group_on=pe" : "dispatch.group_on=unit",
               mode.origin);
  }
  for (const Choice& choice : choicesFor(setOption, flags))
    file.apply(choice.text, choice.origin);
  return file;
}

bool Settings::selects(std::string_view kernel) const {
  return kernels.empty() || std::ranges::count(kernels, kernel) != 0 ||
         std::ranges::count(kernels, kernel.substr(0, kernel.find(".block"))) != 0;
}

Settings Settings::fromEnvironment(const Flags& flags) {
  Settings settings;
  settings.device = chosenDevice(flags).device();
  settings.threads = usableCores();
  settings.cache = defaultCache();
  for (const auto& [option, apply] : plainOptions)
    if (const std::vector<Choice> choices = choicesFor(option, flags); !choices.empty())
      apply(settings, choices.back());
  return settings;
}

} // namespace mppasim::config
