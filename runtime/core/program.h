// A program and what was built from it for each of its devices.
#pragma once

#include "device_sim/exec/executor.h"
#include "runtime/compiler/compiler.h"
#include "runtime/core/context.h"

#include <map>
#include <optional>

namespace mppasim::core {

using ModulePointer = std::shared_ptr<const compiler::Module>;

struct Build {
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  ModulePointer module;                ///< The binary, if there is one.
  std::shared_ptr<exec::Program> code; ///< Only if an executable was built.
  results::ProgramName name;           ///< Likewise.

  /// Null unless an executable with this kernel was built.
  [[nodiscard]] const compiler::KernelInfo* findKernel(std::string_view name) const;
  /// Whether it has a kernel of the same name and parameters.
  [[nodiscard]] bool defines(const compiler::KernelInfo& kernel) const;
};

/// As `compiler::loadBinary`, but safe while the process exits.
compiler::Result loadBinary(std::span<const std::byte> binary);

class Program final : public ContextObject {
public:
  enum class Origin : std::uint8_t { Source, Spirv, Binary, Link };
  /// One run of the compiler, for a device that has the given binary so far.
  using Step = std::function<compiler::Result(const compiler::Compiler&, const ModulePointer&)>;

  Program(Context& context, std::string source);
  /// `bytes` are what `spirv` was made from.
  Program(Context& context, compiler::SpirvModule spirv, std::span<const std::byte> bytes);
  /// A binary for each device.
  Program(Context& context, Devices devices, std::span<const ModulePointer> binaries);
  /// The yet empty result of a link.
  Program(Context& context, Devices devices);

  [[nodiscard]] Origin origin() const { return origin_; }
  [[nodiscard]] const std::string& source() const { return source_; }
  /// As the host gave it. Empty unless the program came as SPIR-V.
  [[nodiscard]] const std::vector<std::byte>& il() const { return il_; }
  /// With its constants as they are now. Only for a program that came as SPIR-V.
  [[nodiscard]] compiler::SpirvModule spirv() const;
  /// For later builds. Throws if there is no such constant, or it has another size.
  void specialize(cl_uint id, std::span<const std::byte> value);
  [[nodiscard]] const Devices& devices() const { return devices_; }
  /// The device must be one of the program's.
  [[nodiscard]] std::shared_ptr<const Build> buildFor(const Device& device) const;
  /// The first device's that has one. Throws if none has.
  [[nodiscard]] ModulePointer executable() const;
  /// Whether every executable has this kernel, with the same parameters.
  [[nodiscard]] bool definesAlike(const compiler::KernelInfo& kernel) const;

  /// Runs `step` for the wanted devices and their sub-devices, once for all that have the same
  /// binary. Gives the last failure, if any. Throws if the program has kernels or is being built.
  compiler::Result build(const Devices& wanted, const std::string& options, const Step& step);

  /// Keeps the program alive and from being built again.
  class Pin {
  public:
    explicit Pin(Program& program);
    ~Pin() { --program_->pins_; }
    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;

    [[nodiscard]] Program& program() const { return *program_; }

  private:
    Ref<Program> program_;
  };

private:
  /// The builds that gave an executable.
  [[nodiscard]] std::vector<std::shared_ptr<const Build>> executables() const;
  void beginBuild(const Devices& devices, const std::string& options);
  void endBuild(const Device& device, const compiler::Result& result);

  Origin origin_;
  std::string source_;
  std::vector<std::byte> il_;
  std::unique_ptr<compiler::SpirvModule> spirv_;
  Devices devices_;
  mutable std::mutex mutex_;
  std::map<const Device*, std::shared_ptr<const Build>> builds_;
  std::atomic<unsigned> pins_ = 0;
};

} // namespace mppasim::core
