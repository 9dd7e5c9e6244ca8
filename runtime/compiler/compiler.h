// Turns OpenCL C, and the other languages that the device takes, into device IR: the program that a
// simulated PE runs.
#pragma once

#include "device_sim/config/settings.h"
#include "runtime/compiler/kernel_info.h"
#include "runtime/compiler/spirv_module.h"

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
  /// The same, built for `mppasim check`. Only binaries that were made offline have it.
  std::shared_ptr<const std::string> checkedBitcode;
  std::vector<KernelInfo> kernels;  ///< Of an executable, in source order.
  std::vector<KernelInfo> children; ///< The blocks that its kernels enqueue.
  Bytes variableBytes = 0;          ///< Of its program-scope `__global` variables.
  Footprint data;                   ///< Those and its constants.
};

struct Header {
  std::string name;
  std::string text;
};

/// The options choose between OpenCL C and C++ for OpenCL. The other two are for native functions.
enum class Language : std::uint8_t { OpenCl, C, Cxx };

/// A source that has a name of its own.
struct SourceFile {
  std::string name;
  std::string text;
  Language language = Language::OpenCl;
};

enum class Status : std::uint8_t { Success, InvalidOptions, Failure };

struct Result {
  Status status = Status::Failure;
  std::string log;
  std::shared_ptr<const Module> module; ///< Only on success.
  std::vector<std::string> pathsTried;  ///< Where the search for headers has looked.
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
  /// A file to an object. `nativeFlags` are those of a C compiler, for C and C++.
  [[nodiscard]] Result compile(const SourceFile& file, std::string_view options,
                               std::span<const std::string> nativeFlags) const;
  /// SPIR-V to an object or an executable.
  [[nodiscard]] Result translate(const SpirvModule& spirv, std::string_view options,
                                 ModuleKind kind) const;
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

} // namespace mppasim::compiler
