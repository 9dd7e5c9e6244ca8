// The files that a compilation sees, and a record of what it asked of the disk.
#pragma once

#include "runtime/compiler/compiler.h"

#include <map>
#include <span>
#include <string>
#include <string_view>

namespace llvm {
template <typename T>
class IntrusiveRefCntPtr;
namespace vfs {
class FileSystem;
} // namespace vfs
} // namespace llvm

namespace mppasim::compiler {

/// The folder that seems to hold clCompileProgram's headers.
constexpr std::string_view embeddedHeaderFolder = "<headers>";
/// The header that declares OpenCL C's types and constants.
constexpr std::string_view preludePath = "/<opencl>/prelude.h";
/// The folders that seem to hold the files of kernels/k1 and kernels/native.
constexpr std::string_view k1HeaderFolder = "/<k1>";
constexpr std::string_view nativeHeaderFolder = "/<native>";

/// What a compilation's result depends on besides its arguments.
struct Dependencies {
  /// Every path that was tried, found or not, with its `fingerprint` at the time.
  std::map<std::string, std::string> paths;
  bool usesClock = false; ///< `__DATE__`, `__TIME__` or `__TIMESTAMP__` was expanded.
};

/// Changes whenever what a compilation would find at `path` does.
std::string fingerprint(const std::string& path);

/// The prelude and `headers` in front of the disk. `dependencies` must outlive the result.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> makeSourceFiles(std::span<const Header> headers,
                                                                Dependencies& dependencies);

} // namespace mppasim::compiler
