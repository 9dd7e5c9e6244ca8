// The files that `mppasim cc` is given, and the way from them to one module.
#pragma once

#include "runtime/compiler/compiler.h"
#include "tools/mppasim/cli/cc_arguments.h"

namespace mppasim::tools {

class Inputs {
public:
  /// Reads the files and finds the libraries. Throws std::runtime_error.
  explicit Inputs(const CcArguments& arguments);

  [[nodiscard]] compiler::Result build(const config::Settings& settings) const;
  /// Whether it is one file of kernels, which is built as clBuildProgram would build its text.
  [[nodiscard]] bool isPlainProgram() const;
  /// A rule for make. `pathsTried` are those of the build.
  [[nodiscard]] std::string dependencyRule(const std::filesystem::path& target,
                                           const std::vector<std::string>& pathsTried) const;

private:
  enum class Kind : std::uint8_t { OpenClC, CxxForOpenCl, C, Cxx, Spirv, Binary };
  struct File {
    std::filesystem::path path;
    Kind kind;
    std::string bytes;
  };

  static Kind kindOf(const std::filesystem::path& path);
  void add(const std::filesystem::path& path);
  /// Whether one source is to become an executable.
  [[nodiscard]] bool isOneStep() const;
  [[nodiscard]] std::vector<std::string> preprocessorFlags(const File& file) const;
  [[nodiscard]] std::string buildOptions(const File& file) const;
  [[nodiscard]] compiler::Result toObject(const compiler::Compiler& compiler,
                                          const File& file) const;

  const CcArguments& arguments_;
  std::vector<File> files_;
};

} // namespace mppasim::tools
