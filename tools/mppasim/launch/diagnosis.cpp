#include "tools/mppasim/launch/diagnosis.h"

#include "tools/mppasim/text/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace mppasim::tools {
namespace {

using results::Trouble;
using Kind = Trouble::Kind;

/// A program that tries one variant after the other may have hundreds.
constexpr std::size_t mostOfAKind = 5;

std::string whereOf(const Trouble& excess) {
  std::string line = excess.line == 0 ? "" : fmt::format("line {}", excess.line);
  if (excess.kind == Kind::GroupSize || excess.detail.empty())
    return line;
  return fmt::format("'{}'{}{}", excess.detail, line.empty() ? "" : ", ", line);
}

std::string portingList(const config::Device& chip, const results::JournalReader& run) {
  std::vector<Row> rows{{"kernel", "exceeds", "limit", "amount", "at"}};
  for (const Trouble& trouble : run.troubles()) {
    if (!trouble.isExcess())
      continue;
    const bool isGroup = trouble.kind == Kind::GroupSize;
    std::string amount = fmt::format("{}{}", trouble.amount, isGroup ? "" : " B");
    if (isGroup && amount != trouble.detail)
      amount = trouble.detail + " = " + amount;
    rows.push_back({trouble.kernel,
                    isGroup                       ? "work-group size"
                    : trouble.kind == Kind::Stack ? "stack"
                                                  : "local memory",
                    fmt::format("{}{}", trouble.limit, isGroup ? "" : " B"), amount,
                    whereOf(trouble)});
  }
  std::string text;
  if (const auto type = std::ranges::find(run.troubles(), Kind::DeviceType, &Trouble::kind);
      type != run.troubles().end())
    text = fmt::format("  The program asks for {}; ask for CL_DEVICE_TYPE_ACCELERATOR too.\n",
                       type->detail);
  if (rows.size() > 1)
    text += aligned(rows, "<<>><");
  else if (run.launchCount() != 0)
    text += "  No kernel that ran exceeds its limits.\n";
  return text.empty() ? "" : fmt::format("mppasim: porting list for {}:\n{}", chip.name, text);
}

/// `--as-gpu` is named only where it would help.
std::string cureOfExcess(const config::Settings& settings, const Trouble& excess) {
  const config::Device wide = config::posingAsGpu(settings.device);
  const std::string where = whereOf(excess);
  const std::string place = where.empty() ? "" : " (" + where + ')';
  const auto option = [&](std::uint64_t lifted, std::string_view key) {
    return excess.amount <= lifted ? "--as-gpu"
                                   : fmt::format("--set {}={}", key, std::bit_ceil(excess.amount));
  };
  const std::string& chip = settings.device.name;
  switch (excess.kind) {
  case Kind::GroupSize:
    return fmt::format("kernel '{}' was refused: its work-groups have {} work-items, and {} allows "
                       "{}. Make them smaller, or run with {}.",
                       excess.kernel, excess.amount, chip, settings.device.maxWorkGroupSize,
                       option(wide.maxWorkGroupSize, "max_work_group_size"));
  case Kind::Stack:
    return fmt::format("kernel '{}' was refused: it needs {} bytes of stack{}, and {} has {}. Move "
                       "large arrays to local or global memory, or run with {}.",
                       excess.kernel, excess.amount, place, chip, settings.device.stackSize,
                       option(wide.stackSize, "stack_size"));
  default:
    return fmt::format("kernel '{}' was refused: it needs {} bytes of local memory{}, and {} has "
                       "{}. Use smaller tiles, or run with {}.",
                       excess.kernel, excess.amount, place, chip, excess.limit,
                       option(0, "local_memory"));
  }
}

bool wasRefused(const config::Device& device, const Trouble& excess) {
  return excess.amount > (excess.kind == Kind::GroupSize ? device.maxWorkGroupSize
                          : excess.kind == Kind::Stack   ? device.stackSize
                                                         : device.localMemory);
}

/// Empty if the trouble seems to have done no harm.
std::string explain(const config::Settings& settings, const Trouble& trouble, bool wentWrong) {
  const config::Device& device = settings.device;
  if (trouble.isExcess())
    return wasRefused(device, trouble) ? cureOfExcess(settings, trouble) : "";
  switch (trouble.kind) {
  case Kind::FailedBuild:
    return fmt::format("a program didn't build: {}\n  CL_PROGRAM_BUILD_LOG has the whole log, and "
                       "so does 'mppasim cc' for a file.",
                       trouble.detail);
  case Kind::LastError:
    return fmt::format("the program's last OpenCL call failed: {}\n  --log-errors prints every "
                       "error as it happens.",
                       trouble.detail);
  case Kind::DeviceType:
    return !wentWrong || settings.isPosingAsGpu()
               ? ""
               : fmt::format("the program asked for {}, but {} is a CL_DEVICE_TYPE_ACCELERATOR. "
                             "Run with --as-gpu.",
                             trouble.detail, device.name);
  default:
    return !wentWrong || config::posingAsGpu(device).maxWorkGroupSize == device.maxWorkGroupSize
               ? ""
               : fmt::format("the program asked for the largest work-group, which is {} on {}, "
                             "and launched nothing after that. If it needs larger ones, run with "
                             "--as-gpu.",
                             device.maxWorkGroupSize, device.name);
  }
}

} // namespace

std::string diagnose(const config::Settings& settings, const results::JournalReader& run,
                     bool hasFailed) {
  std::vector<std::pair<Kind, std::string>> reasons;
  for (const Trouble& trouble : run.troubles())
    if (std::string reason = explain(settings, trouble, hasFailed || run.launchCount() == 0);
        !reason.empty())
      reasons.emplace_back(trouble.kind, std::move(reason));
  // A query is the weakest evidence.
  if (std::ranges::any_of(reasons, [](const auto& it) { return it.first != Kind::LimitQuery; }))
    std::erase_if(reasons, [](const auto& it) { return it.first == Kind::LimitQuery; });

  std::string text;
  std::map<Kind, std::size_t> counts;
  std::size_t leftOut = 0;
  for (const auto& [kind, reason] : reasons) {
    if (++counts[kind] <= mostOfAKind)
      text += "mppasim: " + reason + '\n';
    else
      ++leftOut;
  }
  if (leftOut != 0)
    text += fmt::format("mppasim: and {} more like these\n", leftOut);
  return settings.isPosingAsGpu() ? text + portingList(settings.chip(), run) : text;
}

} // namespace mppasim::tools
