#include "runtime/compiler/build_log.h"

#include "device_sim/abi/device_ir.h"

#include <fmt/format.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Support/raw_ostream.h>

namespace mppasim::compiler {
namespace {

/// Empty if the line isn't known, or is too long to be of help.
std::string_view quotableLine(llvm::StringRef source, unsigned number) {
  constexpr std::size_t longestQuote = 500;
  if (source.contains("#line"))
    return {};
  const llvm::StringRef line = abi::lineOfText(source, number).rtrim();
  return line.size() <= longestQuote ? line : "";
}

} // namespace

void BuildLog::error(std::string_view message) {
  text_ += fmt::format("error: {}\n", message);
  ++errorCount_;
}

void BuildLog::error(const llvm::Instruction& instruction, std::string_view message) {
  const llvm::DILocation* location = instruction.getDebugLoc();
  if (location == nullptr || location->getLine() == 0) {
    error(message);
    return;
  }
  const std::string_view file = location->getFilename();
  text_ += fmt::format("{}:{}:{}: ", file, location->getLine(), location->getColumn());
  error(message);
  if (file != mainFileName)
    return;
  if (const std::string_view line = quotableLine(source_, location->getLine()); !line.empty())
    text_ += fmt::format("{:5} | {}\n", location->getLine(), line);
}

void BuildLog::listenTo(llvm::LLVMContext& context) {
  context.setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo* diagnostic, void* log) {
        if (diagnostic->getSeverity() != llvm::DS_Error)
          return;
        // Despite its name, this is what `emitError` makes of any error at an instruction.
        if (const auto* placed = llvm::dyn_cast<llvm::DiagnosticInfoInlineAsm>(diagnostic);
            placed != nullptr && placed->getInstruction() != nullptr) {
          static_cast<BuildLog*>(log)->error(*placed->getInstruction(), placed->getMsgStr().str());
          return;
        }
        std::string message;
        llvm::raw_string_ostream stream(message);
        llvm::DiagnosticPrinterRawOStream printer(stream);
        diagnostic->print(printer);
        static_cast<BuildLog*>(log)->error(message);
      },
      this);
}

} // namespace mppasim::compiler
