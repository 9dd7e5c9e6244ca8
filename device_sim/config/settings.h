// What the user chose for a run: the device, the engine and where results go.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/config/engine.h"
#include "device_sim/config/quantity.h"

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace mppasim::config {

/// A bad device file or setting. The message names the file or variable, the key and the cause.
class SettingsError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A setting, which a user gives either as an option of the `mppasim` command or as a variable.
struct Option {
  std::string_view flag; ///< Empty for one that only the launcher sets.
  const char* variable;
  std::string_view valueName; ///< Empty for a switch.
  std::string_view help;
  bool isForCheck = false;     ///< Only `mppasim check` takes it.
  bool changesResults = false; ///< Of a correct program, or its figures.
};

std::vector<Option> allOptions();
/// The present values of all variables that settings are read from, by name.
std::map<std::string, std::string> optionVariables();

/// The values that a command line gave, by `Option::flag`.
using Flags = std::map<std::string_view, std::vector<std::string>>;

/// The options that change results, with their values. It is for telling runs apart.
std::string decisiveOptions(const Flags& flags);

struct CheckSettings {
  bool isOn = false;                  ///< MPPASIM_CHECK
  bool reportsSameValue = false;      ///< MPPASIM_SAME_VALUE_RACES
  bool breaks = false;                ///< MPPASIM_BREAK: stop in the debugger at each finding
  std::filesystem::path suppressions; ///< MPPASIM_SUPPRESSIONS
  std::filesystem::path sarif;        ///< MPPASIM_SARIF
};

struct DebugSettings {
  std::string kernel;                  ///< MPPASIM_DEBUG_KERNEL; empty if none is debugged
  std::array<std::uint64_t, 3> item{}; ///< MPPASIM_DEBUG_ITEM: a global id
};

/// "X[,Y[,Z]]". `origin` is for the message. Throws SettingsError.
std::array<std::uint64_t, 3> parseWorkItem(std::string_view text, std::string_view origin);

struct TuneSettings {
  std::size_t shapes = 0; ///< MPPASIM_TUNE_SHAPES: the most to try for a launch; 0 for no tuning
  std::string kernel;     ///< MPPASIM_TUNE_KERNEL; empty for all
};

struct IrSettings {
  std::filesystem::path dumpFolder; ///< MPPASIM_DUMP_IR
  bool verifies = false;            ///< MPPASIM_VERIFY_IR
};

constexpr Bounds faultBudgetBounds{Quantity::Count, 0, 1'000'000};

struct Settings {
  Device device;                      ///< MPPASIM_DEVICE and MPPASIM_SET
  std::optional<Device> strictDevice; ///< With MPPASIM_AS_GPU, before its limits were lifted
  bool simulatesHostClock = false;    ///< MPPASIM_HOST_CLOCK
  std::optional<Engine> engine;       ///< MPPASIM_ENGINE; empty for `auto`
  unsigned threads = 1;               ///< MPPASIM_THREADS; all cores by default
  std::optional<std::chrono::milliseconds> timeout; ///< MPPASIM_TIMEOUT: host time for one launch
  std::optional<std::uint32_t> shuffle;             ///< MPPASIM_SHUFFLE: the seed
  std::string jitCpu;                               ///< MPPASIM_JIT_CPU; empty for the host's
  std::filesystem::path json;                       ///< MPPASIM_JSON
  std::filesystem::path trace;                      ///< MPPASIM_TRACE: the trace to start or add to
  std::uint64_t faultBudget = 50'000;               ///< MPPASIM_FAULT_BUDGET
  std::filesystem::path runFolder;  ///< MPPASIM_RUN_FOLDER: where the launcher collects launches
  std::filesystem::path cache;      ///< MPPASIM_CACHE: the compile cache; empty when it is off
  bool logApiErrors = false;        ///< MPPASIM_LOG_ERRORS: print the reason for every API error
  std::filesystem::path sources;    ///< MPPASIM_SOURCES
  std::vector<std::string> kernels; ///< MPPASIM_KERNEL: the only ones to trace or check, if any
  CheckSettings check;
  DebugSettings debug;
  TuneSettings tune;
  IrSettings ir;

  [[nodiscard]] bool isPosingAsGpu() const { return strictDevice.has_value(); }
  /// The device as the user chose it.
  [[nodiscard]] const Device& chip() const { return strictDevice ? *strictDevice : device; }

  /// A kernel's name also selects the blocks in it, such as `main.block15`.
  [[nodiscard]] bool selects(std::string_view kernel) const;
  [[nodiscard]] bool checks(std::string_view kernel) const { return check.isOn && selects(kernel); }
  /// Whether programs also keep their kernels without optimisation.
  [[nodiscard]] bool needsKernelsAsWritten() const { return check.isOn || !debug.kernel.empty(); }

  /// Flags override variables, but `--set` adds to MPPASIM_SET. Paths are made absolute, and `json`
  /// is checked to be writable. Throws SettingsError.
  static Settings fromEnvironment(const Flags& flags = {});
};

/// The device with limits no lower than those of `mppa256-wide`.
Device posingAsGpu(Device device);

/// Made absolute, and checked to be writable. `flag` is for the message. Throws SettingsError.
std::filesystem::path outputPath(std::string_view path, std::string_view flag);

/// Kalray's way to set `dispatch.group_on`. MPPASIM_SET and `--set` override it.
constexpr const char* execModeVariable = "POCL_MPPA_EXTRA_EXEC_MODE";

class DeviceFile;

/// The device of `Settings::fromEnvironment`, with the source of each value. Throws SettingsError.
DeviceFile chosenDevice(const Flags& flags);

/// Those that this process may run on.
unsigned usableCores();

} // namespace mppasim::config
