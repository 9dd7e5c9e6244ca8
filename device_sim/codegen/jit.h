// Makes host code from device IR.
#pragma once

#include "device_sim/codegen/code_cache.h"
#include "device_sim/codegen/code_kind.h"
#include "device_sim/config/settings.h"
#include "device_sim/model/code_profile.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace mppasim::codegen {

/// Throws CodegenError.
KernelLayout describeKernel(std::string_view deviceIr, std::string_view kernel,
                            const config::Device& device, Checking checking = Checking::Off,
                            const config::IrSettings& ir = {});

/// `KernelLayout::weight`, of what is left after the specialization. Throws CodegenError.
std::uint64_t weighKernel(std::string_view deviceIr, std::string_view kernel,
                          const config::Device& device, const Specialization& specialization);

/// Its schedules on the device's PE. Throws CodegenError.
model::CodeProfile profileKernel(std::string_view deviceIr, std::string_view kernel,
                                 const config::Device& device, Checking checking = Checking::Off);

/// Why the kernel can't run in lockstep on this device, if it can't.
std::optional<std::string> lockstepObstacle(const KernelLayout& kernel,
                                            const config::Device& device);

WaveMapping waveMappingFor(const KernelLayout& kernel, const model::Extent& localSize,
                           const config::Device& device);

/// Throws CodegenError if LLVM doesn't know the CPU, or the host lacks some of its instructions.
void checkHostCanRun(const std::string& cpu);

struct HostCode {
  KernelEntry entry = nullptr;
  Bytes spillSize = 0;          ///< What `WaveState::spills` must hold.
  std::shared_ptr<void> memory; ///< Keeps the code loaded.
};

/// Not thread-safe, though the code that it gives may be run and dropped on any thread.
class Jit {
public:
  /// `cpu` is one of LLVM's names for a CPU, or empty for the host's own. Throws CodegenError.
  /// Checked code in lockstep is for the screen. For a debugger, the sources go below
  /// `sourceFolder`.
  Jit(config::Device device, const std::string& cpu, Checking checking = Checking::Off,
      std::filesystem::path sourceFolder = {}, CodeCache cache = {}, config::IrSettings ir = {});

  /// Throws CodegenError.
  HostCode compile(std::string_view deviceIr, std::string_view kernel, const CodeKind& kind);
  /// The same, but it gives no entry where it would have to make the code.
  HostCode findInCache(std::string_view deviceIr, std::string_view kernel, const CodeKind& kind);

private:
  struct State;

  std::string fetch(std::string_view deviceIr, std::string_view kernel, const CodeKind& kind,
                    const std::function<std::string()>& make);
  HostCode load(std::string_view object);

  std::shared_ptr<State> state_;
};

} // namespace mppasim::codegen
