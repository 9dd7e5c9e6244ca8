#include "tools/cc/assessment.h"

#include "device_sim/codegen/jit.h"
#include "device_sim/exec/executor.h"
#include "runtime/compiler/build_log.h"
#include "tools/mppasim/text/figures.h"
#include "tools/mppasim/text/schedule.h"
#include "tools/mppasim/text/table.h"

#include <fmt/format.h>

#include <algorithm>

namespace mppasim::tools {
namespace {

using compiler::KernelInfo;

/// One of the two memories that a kernel's own variables take.
struct Demand {
  std::string_view memory;
  const compiler::Footprint& variables;
  Bytes needed;
  Bytes limit;

  [[nodiscard]] std::string text() const { return fmt::format("{} of {} B", needed, limit); }
};

Demand stackDemand(const KernelInfo& kernel, const config::Device& device) {
  return {"stack", kernel.stack, kernel.stack.size + device.stackFrame, device.stackSize};
}

Demand localDemand(const KernelInfo& kernel, const config::Device& device) {
  return {"local memory", kernel.local, kernel.local.size, device.localMemory};
}

std::string warningOf(const Demand& demand, const KernelInfo& kernel,
                      const config::Device& device) {
  if (demand.needed <= demand.limit)
    return {};
  const compiler::Variable& largest = demand.variables.variables.at(0);
  return fmt::format(
      "{}:{} warning: kernel '{}' can't be launched: it needs {} bytes of {}, and {} "
      "has {}; its largest variable is '{}' ({} bytes)\n",
      compiler::mainFileName, largest.line == 0 ? "" : fmt::format("{}:", largest.line),
      kernel.name, demand.needed, demand.memory, device.name, demand.limit, largest.name,
      largest.size);
}

bool takesLocalMemory(const KernelInfo& kernel) {
  return std::ranges::count(kernel.parameters, compiler::ParameterKind::Local,
                            &compiler::Parameter::kind) != 0;
}

} // namespace

std::string kernelTable(const compiler::Module& program, const config::Settings& settings) {
  const exec::Executor executor(settings);
  const auto code = executor.load(program.bitcode);
  std::vector<Row> rows{{"kernel", "registers", "stack", "local memory", "", "engine"}};
  std::string reasons;
  for (const KernelInfo& kernel : program.kernels) {
    const auto [engine, reason, layout] = executor.chooseEngine(*code, kernel.name);
    const unsigned registers = layout->registersNeeded;
    const config::Registers& available = settings.device.registers;
    rows.push_back({kernel.name,
                    available.count == 0 ? std::to_string(registers)
                                         : fmt::format("{} of {}", registers, available.count),
                    stackDemand(kernel, settings.device).text(),
                    localDemand(kernel, settings.device).text(),
                    takesLocalMemory(kernel) ? "+ arguments" : "", std::string(nameOf(engine))});
    if (!reason.empty())
      reasons += fmt::format("  {} runs on {}: {}\n", kernel.name, nameOf(engine), reason);
    if (const unsigned spilled = available.spilledOf(registers); spilled != 0)
      reasons += fmt::format("  {} spills {} of its registers to the stack, which costs time\n",
                             kernel.name, spilled);
  }
  return aligned(rows, "<>>><<") + reasons;
}

std::string loopList(const compiler::Module& program, const config::Device& device, bool isInFull) {
  constexpr std::size_t mostCycles = 8;
  std::string text;
  for (const KernelInfo& kernel : program.kernels) {
    const model::CodeProfile code = codegen::profileKernel(*program.bitcode, kernel.name, device);
    for (int index = 0; const model::LoopProfile& loop : code.loops) {
      const model::BlockProfile* longest = &code.blocks.at(loop.header);
      Cycles cycles = 0;
      for (const model::BlockProfile& block : code.blocks) {
        if (block.loop != index)
          continue;
        cycles += block.cycles + block.overhead;
        longest = block.cycles > longest->cycles ? &block : longest;
      }
      ++index;
      if (loop.isInnermost)
        text += fmt::format("{}:{}: a loop of {} takes {}{} a turn, limited by {}\n{}",
                            code.files.at(loop.place.file), loop.place.line, kernel.name,
                            longest->isWholeLoop ? "" : "up to ",
                            counted(cycles, "cycle", "cycles"), model::limitOf(*longest),
                            scheduleText(*longest, isInFull ? SIZE_MAX : mostCycles));
    }
  }
  return text;
}

std::string refusals(const compiler::Module& program, const config::Device& device) {
  std::string text;
  for (const KernelInfo& kernel : program.kernels) {
    text += warningOf(stackDemand(kernel, device), kernel, device);
    text += warningOf(localDemand(kernel, device), kernel, device);
    if (const auto& group = kernel.requiredGroupSize;
        group && model::volume(*group) > device.maxWorkGroupSize)
      text += fmt::format("{}: warning: kernel '{}' can't be launched: it requires work-groups of "
                          "{} work-items, and {} allows {}\n",
                          compiler::mainFileName, kernel.name, model::volume(*group), device.name,
                          device.maxWorkGroupSize);
  }
  return text;
}

} // namespace mppasim::tools
