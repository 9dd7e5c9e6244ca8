// Dumps and verifies IR between the stages of a pipeline, for `--dump-ir` and MPPASIM_VERIFY_IR.
#pragma once

#include "device_sim/codegen/codegen.h"
#include "device_sim/config/settings.h"
#include "device_sim/support/files.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

namespace mppasim::codegen {

/// One run of a pipeline. Its dumps go in a new folder that is named after its subject, and that
/// gets a number if the name is taken: `scale.lockstep.2/01-shapes.ll`.
class IrStages {
public:
  IrStages(config::IrSettings settings, std::string subject)
      : settings_(std::move(settings)), subject_(std::move(subject)) {}

  /// An analysis shows its results through `notes`. Throws CodegenError.
  void after(std::string_view stage, const llvm::Module& module,
             llvm::AssemblyAnnotationWriter* notes = nullptr) {
    if (!settings_.dumpFolder.empty())
      dump(stage, module, notes);
    std::string faults;
    if (llvm::raw_string_ostream stream(faults);
        settings_.verifies && verifyModule(module, &stream))
      throw CodegenError(fmt::format("the stage '{}' left invalid IR: {}", stage, faults));
  }

private:
  void dump(std::string_view stage, const llvm::Module& module,
            llvm::AssemblyAnnotationWriter* notes) {
    std::error_code error;
    for (unsigned number = 1; dumps_ == 0 && !error; ++number) {
      folder_ = settings_.dumpFolder / (subject_ + (number > 1 ? fmt::format(".{}", number) : ""));
      if (create_directories(folder_, error))
        break;
    }
    std::string text;
    llvm::raw_string_ostream stream(text);
    module.print(stream << "; " << subject_ << " after " << stage << '\n', notes);
    try {
      // LLVM's writeToOutput would install its signal handlers over the program's.
      replaceFile(folder_ / fmt::format("{:02}-{}.ll", ++dumps_, stage), text);
    } catch (const std::system_error& failure) {
      throw CodegenError(failure.what());
    }
  }

  config::IrSettings settings_;
  std::string subject_;
  std::filesystem::path folder_;
  unsigned dumps_ = 0;
};

} // namespace mppasim::codegen
