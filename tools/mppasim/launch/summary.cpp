#include "tools/mppasim/launch/summary.h"

#include "device_sim/config/device_file.h"
#include "device_sim/config/memory_words.h"
#include "tools/mppasim/launch/run_totals.h"
#include "tools/mppasim/text/figures.h"
#include "tools/mppasim/text/table.h"

#include <fmt/ranges.h>

#include <map>
#include <span>
#include <vector>

namespace mppasim::tools {
namespace {

Row rowOf(const KernelTotals& totals) {
  return {totals.tag.empty() ? totals.name : fmt::format("{} [{}]", totals.name, totals.tag),
          std::to_string(totals.launches),
          timeText(totals.simulated),
          std::to_string(totals.counters.pageFaults),
          bytesText(totals.counters.bytesIn + totals.counters.bytesOut),
          totals.fewestUnits == totals.mostUnits
              ? std::to_string(totals.mostUnits)
              : fmt::format("{}-{}", totals.fewestUnits, totals.mostUnits),
          percentText(totals.stalled, totals.simulated),
          std::string(totals.engines.size() == 1 ? nameOf(*totals.engines.begin()) : "both")};
}

std::string kernelTable(const config::Device& device, std::span<const KernelTotals> kernels,
                        const KernelTotals& all) {
  std::vector<Row> rows{{"kernel", "launches", "simulated time",
                         std::string(config::memoryWords(device).pageFaults), "bytes moved",
                         "units", "stalled", "engine"}};
  for (const KernelTotals& kernel : kernels)
    rows.push_back(rowOf(kernel));
  if (kernels.size() > 1)
    rows.push_back(rowOf(all));
  return aligned(rows, "<>>>>>><");
}

std::string energyLine(const config::Device& device, const model::Activity& activity) {
  const model::Energy energy = energyOf(device, activity);
  std::string text = fmt::format(
      "mppasim: {} in all, and about {} on {}: static {}, compute {}, memory {}, host link {}\n",
      timeText(activity.elapsed), energyText(energy.total()),
      counted(device.boards, "board", "boards"), energyText(energy.staticPart),
      energyText(energy.compute), energyText(energy.memory), energyText(energy.hostLink));
  if (activity.migratedBytes != 0)
    text += fmt::format("mppasim: migration between boards put {} on the host links\n",
                        bytesText(activity.migratedBytes));
  return text;
}

std::string findingsLine(std::span<const results::Finding> findings) {
  std::map<std::pair<results::FindingKind, std::string_view>, std::size_t> counts;
  for (const results::Finding& finding : findings)
    ++counts[{finding.kind, headlineOf(finding)}];
  std::vector<std::string> kinds;
  kinds.reserve(counts.size());
  for (const auto& [kind, count] : counts)
    kinds.push_back(fmt::format("{} {}", count, kind.second));
  return fmt::format("mppasim: {}: {}\n", counted(findings.size(), "finding", "findings"),
                     fmt::join(kinds, ", "));
}

} // namespace

std::string summarise(const config::Device& device, const results::JournalReader& run) {
  const auto [kernels, all] = totalsOf(run);
  std::string text = run.complete() ? "mppasim: no kernel ran\n" : "";
  if (!kernels.empty())
    text = fmt::format("mppasim: {} on {}\n{}", counted(all.launches, "launch", "launches"),
                       device.name, kernelTable(device, kernels, all));
  for (const KernelTotals& kernel : kernels)
    for (const std::string& reason : kernel.fallbackReasons)
      text += fmt::format("mppasim: {} ran on fibers: {}\n", kernel.name, reason);
  for (const KernelTotals& kernel : kernels)
    if (device.registers.spilledOf(kernel.registersNeeded) != 0)
      text +=
          fmt::format("mppasim: {} spills to the stack: it needs {} registers, and a PE has {}\n",
                      kernel.name, kernel.registersNeeded, device.registers.count);
  if (run.activity().elapsed != 0)
    text += energyLine(device, run.activity());
  if (!kernels.empty())
    text += fmt::format("mppasim: {}\n", config::timingCaveat(device));
  if (!run.findings().empty())
    text += findingsLine(run.findings());
  if (!run.complete())
    text +=
        "mppasim: records were lost, so launches and findings are missing here; is $TMPDIR full?\n";
  return text;
}

} // namespace mppasim::tools
