// block_lengths ASSIGNMENTS FILE.ll...
//
// Compares the model's schedules on `coolidge`, changed by ASSIGNMENTS as by --set, with those in
// the tests of Kalray's LLVM, where each bundle ends with a comment "(end cycle N)". It takes each
// function that is one block, and the first loop of the others if that is one block.
#include "device_sim/codegen/lower/passes.h"
#include "device_sim/codegen/lower/schedule_kernel.h"
#include "device_sim/config/device_file.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>

#include <cmath>
#include <numeric>

namespace {

using namespace llvm;
using namespace mppasim;

/// Kalray's own count for the function's one block, or for its first loop. A bundle that only hands
/// over the result is left out, and a branch on its own, which has no comment, takes a cycle.
std::optional<Cycles> countedCycles(StringRef file, const Function& function) {
  static const Regex firstChip("^; (CHECK|ALL|CV1|V1|KV1|KV3_1|KVXV1)(-NEXT)?:(.*)");
  static const Regex bundleEnd(R"(end cycle ([0-9]+))");
  const StringRef body =
      file.split(("@" + function.getName() + "(").str()).second.split("\n}").first;
  bool isInside = function.size() == 1;
  bool doesWork = false;
  std::optional<Cycles> cycles;
  for (const StringRef line : split(body, '\n')) {
    SmallVector<StringRef> parts;
    if (!firstChip.match(line, &parts))
      continue;
    const StringRef text = parts.back().trim();
    if (cycles && text.contains(':'))
      break;
    if (text.starts_with("#"))
      isInside |= text.contains("Inner Loop Header");
    else if (!text.starts_with(";;"))
      doesWork |= isInside && text != "ret" && !text.starts_with("copy");
    else if (std::exchange(doesWork, false))
      cycles =
          (bundleEnd.match(text, &parts) ? std::stoull(parts[1].str()) : cycles.value_or(0)) + 1;
  }
  return body.contains("end cycle") ? cycles : std::nullopt;
}

/// Like Kalray's count, it ends with the last bundle and doesn't wait for results.
std::optional<Cycles> modelledCycles(Function& function, const config::Device& device) {
  codegen::runPasses(function, "loop-simplify");
  const codegen::CodePlan plan(function, device.compiler);
  for (const codegen::ScheduledStretch& scheduled : scheduleKernel(function, plan, device))
    if (function.size() == 1 || scheduled.code.isLoop)
      return std::max<Cycles>(scheduled.schedule.span, 1);
  return std::nullopt;
}

} // namespace

int main(int argc, char** argv) try {
  if (argc < 3)
    throw std::runtime_error("usage: block_lengths ASSIGNMENTS FILE.ll...");
  const config::Device device =
      config::presetDevice("coolidge", fmt::format("costs.taken_branch=0 {}", argv[1]));
  std::vector<double> errors;
  fmt::print("{:40} counted modelled  error\n", "function");
  for (const char* path : ArrayRef(argv + 2, argv + argc)) {
    LLVMContext context;
    SMDiagnostic problem;
    const std::unique_ptr<Module> module = parseAssemblyFile(path, problem, context);
    if (!module)
      throw std::runtime_error(fmt::format("{}: {}", path, problem.getMessage().str()));
    const auto file = MemoryBuffer::getFile(path);
    for (Function& function : *module) {
      const auto counted = countedCycles((*file)->getBuffer(), function);
      const auto modelled =
          counted && !function.empty() ? modelledCycles(function, device) : std::nullopt;
      if (!modelled)
        continue;
      const double error = (static_cast<double>(*modelled) / static_cast<double>(*counted)) - 1;
      fmt::print("{:40} {:7} {:8} {:+5.0f}%\n", function.getName().str(), *counted, *modelled,
                 100 * error);
      errors.push_back(100 * std::abs(error));
    }
  }
  if (errors.empty())
    throw std::runtime_error("no function has cycle counts");
  fmt::print("{} blocks: mean error {:.1f}%, worst {:.0f}%\n", errors.size(),
             std::accumulate(errors.begin(), errors.end(), 0.0) /
                 static_cast<double>(errors.size()),
             *max_element(errors));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "block_lengths: {}\n", error.what());
  return 1;
}
