// Runs kernels on the host's threads, with either engine.
#pragma once

#include "device_sim/abi/kernel_layout.h"
#include "device_sim/abi/launch.h"
#include "device_sim/codegen/code_cache.h"
#include "device_sim/config/settings.h"
#include "device_sim/exec/workers.h"
#include "device_sim/results/launch_result.h"
#include "device_sim/support/source_line.h"

#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace mppasim::exec {

/// The kernel can't be run as asked. The message says why.
class LaunchError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A built program and the host code made from it so far. Thread-safe, and cheap to make: a
/// kernel is translated when it is first needed.
class Program;

/// The bytes of its program-scope variables. Only for use between launches.
std::span<std::byte> variablesOf(Program& program);

/// Waking another thread gains nothing for a launch that is shorter than this.
constexpr std::chrono::microseconds briefLaunch{40};

struct EngineChoice {
  config::Engine engine = config::Engine::Lockstep;
  std::string fallbackReason;                ///< Why `auto` chose fibers; else empty.
  const abi::KernelLayout* kernel = nullptr; ///< It lives as long as the program.
};

/// All units that a launch still holds have long been polling memory.
struct LongWait {
  SourceLine loop; ///< Of one of them.
  std::size_t units = 0;
};
using WaitHandler = std::function<void(const LongWait&)>;

class Executor {
public:
  explicit Executor(const config::Settings& settings, codegen::CodeCache cache = {});
  ~Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  /// `deviceIr` is the compiler's bitcode. Thread-safe.
  [[nodiscard]] std::shared_ptr<Program> load(std::shared_ptr<const std::string> deviceIr) const;

  /// Throws LaunchError if the settings demand an engine that can't take the kernel. Thread-safe.
  [[nodiscard]] EngineChoice chooseEngine(Program& program, std::string_view kernel) const;

  /// Runs a validated launch to its end, and calls `onWaiting` now and then while it waits. Throws
  /// LaunchError or std::bad_alloc. Thread-safe.
  results::LaunchResult run(Program& program, std::string_view kernel, const abi::Launch& launch,
                            const WaitHandler& onWaiting = {});

  /// The threads that run the launches. There is only one where their order must repeat.
  [[nodiscard]] Workers& workers() const;

  /// Ends the running launches and all later ones early, for a process that is exiting.
  /// Thread-safe.
  void cancel();

private:
  class State;
  std::unique_ptr<State> state_;
};

} // namespace mppasim::exec
