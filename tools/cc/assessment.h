// What can be said about a program's kernels before they are launched.
#pragma once

#include "runtime/compiler/compiler.h"

#include <string>
#include <string_view>

namespace mppasim::tools {

/// A table of each kernel's stack, local memory and engine, and the reason for each fall-back.
/// Throws if the settings demand an engine that can't take a kernel.
std::string kernelTable(const compiler::Module& program, const config::Settings& settings);

/// Each innermost loop with its cycles, what limits them, and its schedule or the start of that.
std::string loopList(const compiler::Module& program, const config::Device& device, bool isInFull);

/// A warning, in the compiler's form, for each reason why `device` would refuse to launch a kernel.
std::string refusals(const compiler::Module& program, const config::Device& device);

} // namespace mppasim::tools
