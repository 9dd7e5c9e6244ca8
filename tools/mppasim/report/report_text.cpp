#include "tools/mppasim/report/report_text.h"

#include "device_sim/config/device_file.h"
#include "device_sim/config/memory_words.h"
#include "tools/mppasim/report/analysis/breakdown.h"
#include "tools/mppasim/report/analysis/loops.h"
#include "tools/mppasim/report/terminal.h"
#include "tools/mppasim/text/figures.h"
#include "tools/mppasim/text/schedule.h"
#include "tools/mppasim/text/table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace mppasim::tools {
namespace {

using trace::Kernel;
using trace::LineCost;
using trace::TraceFile;

// Unless all is asked for.
constexpr unsigned mostLoops = 3;
constexpr std::size_t mostCyclesOfLoop = 12;

Row faultHeadings(Row row, const config::Device& device) {
  row.insert(row.end(), {std::string(config::memoryWords(device).faults), "first touch", "capacity",
                         "after barrier", "used/fetched"});
  return row;
}

Row withFaults(Row row, const LineCost& cost) {
  for (const std::uint64_t count :
       {cost.faults(), cost.firstTouchFaults, cost.capacityFaults, cost.barrierFaults})
    row.push_back(std::to_string(count));
  const double use = ratio(cost.bytesUsed, cost.bytesFetched);
  if (cost.bytesFetched == 0)
    row.emplace_back("-");
  else
    row.push_back(use >= 100 ? fmt::format("{:.0f}", use) : fmt::format("{:.3g}", use));
  return row;
}

std::string stallText(const trace::TotalCost& total) {
  return timeText(std::llround(total.stalledNs));
}

std::string kernelSection(const TraceFile& trace, unsigned top) {
  std::vector<Row> rows{
      faultHeadings({"kernel", "launches", "time", "stalled"}, trace.run().device)};
  for (const Kernel& kernel : topOf(trace.kernels(), top))
    rows.push_back(withFaults({printable(kernel.shownName), std::to_string(kernel.launches),
                               timeText(kernel.time), percentText(kernel.stalled, kernel.time)},
                              kernel.cost));
  return "\nKernels\n" + aligned(rows, "<>>>>>>>>") + omission(trace.kernels().size(), top);
}

std::string timeSection(const TraceFile& trace, unsigned top) {
  std::vector<Row> rows{{"kernel", "launching", "computing", "imbalance", "stalled", "for the DDR",
                         "of peak", "bound"}};
  std::string reasons;
  for (const Kernel& kernel : topOf(trace.kernels(), top)) {
    const Breakdown all = breakdownOf(kernel);
    const TimeParts& parts = all.parts;
    Row& row = rows.emplace_back(Row{printable(kernel.shownName)});
    for (const Nanoseconds part :
         {parts.launch, parts.compute, parts.imbalance, parts.stalled, parts.ddr})
      row.push_back(part == 0 ? "-" : timeText(part));
    row.push_back(all.floatOperations == 0
                      ? "-"
                      : fmt::format("{:.2g}%", std::min(100 * all.peakShare, 99.0)));
    row.emplace_back(all.bound.name);
    reasons += paragraph("  ", kernel.shownName + ": " + all.bound.reason);
  }
  return "\nWhere the time goes\n" + aligned(rows, "<>>>>>><") + reasons;
}

/// Only needed if the names of sources have been changed to tell programs apart.
std::string programSection(const TraceFile& trace, unsigned top) {
  std::map<std::string, std::string> options;
  for (const Kernel& kernel : topOf(trace.kernels(), top))
    if (const trace::Source& source = trace.source(kernel.place.source);
        source.shownName() != source.name() || kernel.shownName != kernel.name)
      options[kernel.program.tag()] = kernel.program.options;
  std::string text;
  for (const auto& [tag, its] : options)
    text += paragraph("  " + printable(tag) + "  ", its.empty() ? "no options" : its);
  return text.empty() ? text : "\nPrograms\n" + text;
}

struct HotLine {
  const Kernel* kernel;
  const trace::Line* line;
};

std::vector<HotLine> hottestLines(const TraceFile& trace) {
  std::vector<HotLine> lines;
  for (const Kernel& kernel : trace.kernels())
    for (const trace::Line& line : kernel.lines)
      if (line.stalledNs != 0 || line.computeNs != 0)
        lines.push_back({&kernel, &line});
  std::ranges::sort(lines, {}, [](const HotLine& hot) {
    return std::tuple(-hot.line->stalledNs - hot.line->computeNs, hot.kernel, hot.line);
  });
  return lines;
}

/// A table of each line's buffers, with the line's place and text between its rows.
std::string lineSection(const TraceFile& trace, unsigned top) {
  const std::vector<HotLine> lines = hottestLines(trace);
  if (lines.empty())
    return "";
  std::vector<Row> rows{faultHeadings({"  buffer", "stalled"}, trace.run().device)};
  std::map<std::size_t, std::string> headings;
  for (const auto [kernel, line] : topOf(std::span(lines), top)) {
    std::string& heading = headings[rows.size()];
    heading += fmt::format("  {} in {}: {} stalled, {} computing\n", placeText(trace, line->place),
                           printable(kernel->shownName), stallText(*line),
                           timeText(std::llround(line->computeNs)));
    if (const std::string excerpt = excerptOf(trace, line->place); !excerpt.empty())
      heading += fmt::format("  | {}\n", excerpt);
    for (const auto& [buffer, total] : line->buffers)
      rows.push_back(withFaults(
          {"  " + printable(kernel->buffers.at(buffer).name), stallText(total)}, total.cost));
    if (line->copyWaits.cost.stallCycles != 0)
      rows.push_back({"  (waiting for copies)", stallText(line->copyWaits)});
  }

  const std::string table = aligned(rows, "<>>>>>>");
  std::string text = "\nHottest lines\n";
  for (std::size_t row = 0, start = 0; row < rows.size(); ++row) {
    const std::size_t end = table.find('\n', start) + 1;
    text += headings[row] + table.substr(start, end - start);
    start = end;
  }
  return text + headings[rows.size()] + omission(lines.size(), top);
}

std::string loopSection(const TraceFile& trace, unsigned top) {
  using Entry = std::pair<const Kernel*, HotLoop>;
  std::vector<Entry> loops;
  for (const Kernel& kernel : trace.kernels())
    for (const HotLoop& loop : loopsOf(kernel))
      loops.emplace_back(&kernel, loop);
  std::ranges::sort(loops, {}, [](const Entry& it) {
    return std::tuple(-it.second.computeNs, it.first, it.second.blocks.front());
  });
  top = std::min(top, mostLoops);
  std::string text;
  for (const auto& [kernel, loop] : topOf(std::span<const Entry>(loops), top)) {
    text +=
        paragraph("  ", fmt::format("{} in {}: {} computing, {:.4g} cycles a turn, limited by {}",
                                    placeText(trace, loop.place), kernel->shownName,
                                    timeText(std::llround(loop.computeNs)), loop.cyclesPerTurn(),
                                    model::limitOf(*loop.main)));
    if (const std::string excerpt = excerptOf(trace, loop.place); !excerpt.empty())
      text += fmt::format("  | {}\n", excerpt);
    if (loop.isInnermost || top == 0)
      text += scheduleText(*loop.main, top == 0 ? SIZE_MAX : mostCyclesOfLoop);
  }
  return text.empty() ? text : "\nHottest loops\n" + text + omission(loops.size(), top);
}

std::string adviceSection(const TraceFile& trace, std::span<const Advice> advice, unsigned top) {
  if (advice.empty())
    return "\nAdvice\n" + paragraph("  ", whyNoAdvice(trace.kernels().front()));
  std::string text = "\nAdvice\n";
  for (unsigned number = 0; const Advice& piece : topOf(advice, top)) {
    text += number == 0 ? "" : "\n";
    text +=
        paragraph(fmt::format("{:3}. ", ++number), fmt::format("{} [{}]", piece.title, piece.kind));
    const std::string stake =
        fmt::format("{} at stake, by {}", timeText(piece.atStake), nameOf(piece.basis));
    if (piece.kernel == 0) {
      text += fmt::format("     {}\n", stake);
    } else {
      const std::string others = piece.otherLines.empty()
                                     ? ""
                                     : fmt::format(" (also {})", fmt::join(piece.otherLines, ", "));
      text += fmt::format("     {}{} in {}: {}\n", placeText(trace, piece.place), others,
                          printable(trace.kernel(piece.kernel).shownName), stake);
      if (const std::string excerpt = excerptOf(trace, piece.place); !excerpt.empty())
        text += fmt::format("     | {}\n", excerpt);
    }
    text += paragraph("     Why:  ", piece.evidence) + paragraph("     Cure: ", piece.cure);
  }
  return text + omission(advice.size(), top);
}

std::string findingSection(const TraceFile& trace) {
  std::string text;
  for (const results::Finding& finding : trace.findings())
    text += paragraph("  ", fmt::format("{} in {}, line {}: {}", nameOf(finding.kind),
                                        finding.kernel, finding.line, finding.message));
  return text.empty() ? text : "\nFindings\n" + text;
}

} // namespace

std::string reportText(const TraceFile& trace, std::span<const Advice> advice, unsigned top) {
  const trace::Run& run = trace.run();
  std::uint64_t launches = 0;
  Nanoseconds time = 0;
  for (const Kernel& kernel : trace.kernels()) {
    launches += kernel.launches;
    time += kernel.time;
  }

  std::string text = printable(run.command) + '\n';
  if (launches == 0)
    text += fmt::format("No kernel ran on {}.\n", printable(run.device.name));
  else
    text += fmt::format("{} on {}{}: {} in kernels, {} from start to end\n",
                        counted(launches, "launch", "launches"), printable(run.device.name),
                        run.processes > 1 ? fmt::format(" from {} processes", run.processes) : "",
                        timeText(time), timeText(trace.activity().elapsed)) +
            kernelSection(trace, top) + programSection(trace, top) + timeSection(trace, top) +
            lineSection(trace, top) + loopSection(trace, top) + adviceSection(trace, advice, top);
  text += findingSection(trace) + '\n';
  for (const std::string& caveat : trace.caveats())
    text += paragraph("", caveat);
  return text + paragraph("", config::timingCaveat(run.device));
}

} // namespace mppasim::tools
