// The option strings of clBuildProgram, clCompileProgram and clLinkProgram.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace mppasim::compiler {

/// The message names the option and what is wrong with it.
class OptionError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A build takes the options of `Compile`.
enum class Stage : std::uint8_t { Compile, Link };

struct Options {
  std::string standard = "CL1.2";      ///< Of C or C++, it is empty for Clang's default.
  std::vector<std::string> macroFlags; ///< `-DNAME`, `-DNAME=TEXT` or `-UNAME`, in order.
  std::vector<std::string> includeFolders;
  std::vector<std::string> frontendFlags; ///< Those that Clang takes as they are.
  std::string notes;                      ///< For the build log.
  bool optimize = true;
  bool createLibrary = false;
  bool enableLinkOptions = false;

  [[nodiscard]] bool isCxxForOpenCl() const { return standard.starts_with("CLC++"); }
  /// The version of OpenCL C that the standard is, or builds on, as `__OPENCL_C_VERSION__` has it.
  [[nodiscard]] unsigned openClCVersion() const;
};

/// Throws OptionError.
Options parseOptions(std::string_view text, Stage stage);
/// The flags of a C or C++ compiler. Throws OptionError.
Options parseNativeOptions(std::span<const std::string> words);

} // namespace mppasim::compiler
