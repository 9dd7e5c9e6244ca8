#include "tools/mppasim/report/report_text.h"

#include "device_sim/config/device_file.h"
#include "device_sim/config/memory_words.h"
#include "tools/mppasim/report/terminal.h"
#include "tools/mppasim/text/figures.h"
#include "tools/mppasim/text/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mppasim::tools {
namespace {

using trace::Kernel;
using trace::LineCost;
using trace::TraceFile;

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
    rows.push_back(withFaults({printable(kernel.name), std::to_string(kernel.launches),
                               timeText(kernel.time), percentText(kernel.stalled, kernel.time)},
                              kernel.cost));
  return "\nKernels\n" + aligned(rows, "<>>>>>>>>") + omission(trace.kernels().size(), top);
}

struct HotLine {
  const Kernel* kernel;
  const trace::Line* line;
};

std::vector<HotLine> hottestLines(const TraceFile& trace) {
  std::vector<HotLine> lines;
  for (const Kernel& kernel : trace.kernels())
    for (const trace::Line& line : kernel.lines)
      if (line.cost.stallCycles != 0)
        lines.push_back({&kernel, &line});
  std::ranges::sort(lines, {}, [](const HotLine& hot) {
    return std::tuple(-hot.line->stalledNs, hot.kernel, hot.line);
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
    heading = fmt::format("  {} in {}: {} stalled\n", placeText(trace, line->place),
                          printable(kernel->name), stallText(*line));
    if (const std::string excerpt = excerptOf(trace, line->place); !excerpt.empty())
      heading += fmt::format("  | {}\n", excerpt);
    for (const auto& [buffer, total] : line->buffers)
      rows.push_back(withFaults(
          {"  " + printable(kernel->buffers.at(buffer).name), stallText(total)}, total.cost));
    if (line->buffers.empty())
      rows.push_back({"  (async copies)", stallText(*line)});
  }

  const std::string table = aligned(rows, "<>>>>>>");
  std::string text = "\nHottest lines\n";
  for (std::size_t row = 0, start = 0; row < rows.size(); ++row) {
    const std::size_t end = table.find('\n', start) + 1;
    text += headings[row] + table.substr(start, end - start);
    start = end;
  }
  return text + omission(lines.size(), top);
}

std::string adviceSection(const TraceFile& trace, std::span<const Advice> advice, unsigned top) {
  if (advice.empty())
    return "\nNo advice: no known pattern costs a kernel more than 5% of its time.\n";
  std::string text = "\nAdvice\n";
  for (unsigned number = 0; const Advice& piece : topOf(advice, top)) {
    text += number == 0 ? "" : "\n";
    text +=
        paragraph(fmt::format("{:3}. ", ++number), fmt::format("{} [{}]", piece.title, piece.kind));
    const std::string stake = fmt::format("up to {} at stake", timeText(piece.atStake));
    if (piece.kernel == 0) {
      text += fmt::format("     {}\n", stake);
    } else {
      text += fmt::format("     {} in {}: {}\n", placeText(trace, piece.place),
                          printable(trace.kernel(piece.kernel).name), stake);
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
            kernelSection(trace, top) + lineSection(trace, top) + adviceSection(trace, advice, top);
  text += findingSection(trace) + '\n';
  for (const std::string& caveat : trace.caveats())
    text += paragraph("", caveat);
  return text + paragraph("", config::timingCaveat(run.device));
}

} // namespace mppasim::tools
