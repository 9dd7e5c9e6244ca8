// The text that clGetProgramBuildInfo hands out.
#pragma once

#include "device_sim/results/program_name.h"

#include <string>
#include <string_view>

namespace llvm {
class Instruction;
class LLVMContext;
} // namespace llvm

namespace mppasim::compiler {

/// What messages and line tables call the program's source.
constexpr std::string_view mainFileName = results::unnamedSource;

class BuildLog {
public:
  /// Errors quote their line of `source`, which must outlive the log.
  explicit BuildLog(std::string_view source = {}) : source_(source) {}

  void append(std::string_view text) { text_ += text; }
  void error(std::string_view message);
  /// In Clang's form, at the line that `instruction` came from.
  void error(const llvm::Instruction& instruction, std::string_view message);
  /// Takes the context's errors, which would otherwise end the process.
  void listenTo(llvm::LLVMContext& context);

  [[nodiscard]] unsigned errorCount() const { return errorCount_; }
  [[nodiscard]] const std::string& text() const { return text_; }

private:
  std::string_view source_;
  std::string text_;
  unsigned errorCount_ = 0;
};

} // namespace mppasim::compiler
