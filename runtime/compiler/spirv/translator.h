// Runs Khronos's translator from SPIR-V to LLVM.
#pragma once

#include <string>
#include <string_view>

namespace mppasim::compiler {

/// Gives bitcode, which may be of an older LLVM. Throws std::runtime_error.
std::string runTranslator(std::string_view spirv);

} // namespace mppasim::compiler
