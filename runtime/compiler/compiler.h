// Turns OpenCL C into device IR: the program that a simulated PE runs.
#pragma once

#include "device_sim/config/settings.h"
#include "runtime/compiler/kernel_info.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mppasim::compiler {

/// The most that one program-scope `__global` variable may take.
constexpr Bytes maxVariableBytes = Bytes{16} << 20;

enum class ModuleKind : std::uint8_t { Object, Library, Executable };

struct Module {
  ModuleKind kind = ModuleKind::Object;
  std::shared_ptr<const std::string> bitcode; ///< Device IR, for an executable.
  std::vector<KernelInfo> kernels;            ///< Of an executable, in source order.
  std::vector<KernelInfo> children;           ///< The blocks that its kernels enqueue.
  Bytes variableBytes = 0;                    ///< Of its program-scope `__global` variables.
  Footprint data;                             ///< Those and its constants.
};

struct Header {
  std::string name;
  std::string text;
};

enum class Status : std::uint8_t { Success, InvalidOptions, Failure };

struct Result {
  Status status = Status::Failure;
  std::string log;
  std::shared_ptr<const Module> module; ///< Only on success.
};

/// Thread-safe. Faults in the input come back in the result, never as exceptions.
class Compiler {
public:
  explicit Compiler(config::Settings settings);

  /// Source to an executable, as for clBuildProgram.
  [[nodiscard]] Result build(std::string_view source, std::string_view options) const;
  /// A loaded binary of any kind to an executable, as for clBuildProgram.
  [[nodiscard]] Result build(std::shared_ptr<const Module> binary, std::string_view options) const;
  /// Source to an object, as for clCompileProgram.
  [[nodiscard]] Result compile(std::string_view source, std::string_view options,
                               std::span<const Header> headers) const;
  /// Objects and libraries to an executable or, with `-create-library`, a library.
  [[nodiscard]] Result link(std::span<const std::shared_ptr<const Module>> inputs,
                            std::string_view options) const;

private:
  config::Settings settings_;
};

/// Changes whenever the same source and options may give another binary.
std::string binaryTag(const config::Settings& settings);

/// The versioned form that clGetProgramInfo hands out.
std::vector<std::byte> saveBinary(const Module& module);
/// A damaged or foreign binary fails, with the reason in the log.
Result loadBinary(std::span<const std::byte> binary);

/// What kernels can use, and so what the device advertises: `cl_khr_fp64` and so on.
std::span<const std::string_view> languageExtensions();
/// OpenCL C 3.0's optional features: `__opencl_c_fp64` and so on.
std::span<const std::string_view> languageFeatures();

} // namespace mppasim::compiler
