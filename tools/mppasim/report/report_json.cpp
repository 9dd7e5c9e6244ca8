#include "tools/mppasim/report/report_json.h"

#include "device_sim/results/run_json.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/format.h>

#include <cmath>

namespace mppasim::tools {
namespace {

using results::jsonString;
using trace::TraceFile;

/// A JSON array of objects, whose members `membersOf` gives.
std::string objects(const auto& elements, const auto& membersOf, std::string_view indent = "") {
  std::string text;
  for (const auto& element : elements)
    text += fmt::format("{}{}{{{}}}", text.empty() ? "" : ",", indent, membersOf(element));
  return '[' + text + ']';
}

std::string usedPerFetched(const trace::LineCost& cost) {
  return cost.bytesFetched == 0 ? "null" : fmt::to_string(ratio(cost.bytesUsed, cost.bytesFetched));
}

std::string costMembers(const trace::LineCost& cost) {
  std::string text = fmt::format(R"("page_faults":{})", cost.faults());
  for (const auto& [name, field] : trace::LineCost::columns())
    text += fmt::format(R"(,"{}":{})", name, cost.*field);
  return text + R"(,"used_per_fetched":)" + usedPerFetched(cost);
}

std::string shareMembers(const trace::Share& share) {
  return fmt::format(R"("stalled_ns":{},{})", std::llround(share.stalledNs),
                     costMembers(share.cost));
}

std::string placeMembers(const TraceFile& trace, trace::SourceLocation place) {
  if (place.source == 0)
    return R"("file":null,"line":null,"text":null)";
  const trace::Source& source = trace.source(place.source);
  return fmt::format(R"("file":{},"line":{},"text":{})", jsonString(source.name()), place.line,
                     jsonString(source.line(place.line)));
}

std::string kernelMembers(const TraceFile& trace, const trace::Kernel& kernel) {
  const auto bufferMembers = [&](const auto& entry) {
    const trace::Buffer& buffer = kernel.buffers.at(entry.first);
    return fmt::format(R"("name":{},"size":{},{})", jsonString(buffer.name), buffer.size,
                       shareMembers(entry.second));
  };
  const auto lineMembers = [&](const trace::Line& line) {
    return fmt::format(R"({},{},"buffers":{})", placeMembers(trace, line.place), shareMembers(line),
                       objects(line.buffers, bufferMembers));
  };
  return fmt::format(R"("kernel":{},{},"launches":{},"simulated_ns":{},"stalled_ns":{},{},)"
                     R"("faults_kept":{},"buffers":{},"lines":{})",
                     jsonString(kernel.name), placeMembers(trace, kernel.place), kernel.launches,
                     kernel.time, kernel.stalled, costMembers(kernel.cost), kernel.faultsKept,
                     objects(kernel.buffers, bufferMembers, "\n    "),
                     objects(kernel.lines, lineMembers, "\n    "));
}

std::string adviceMembers(const TraceFile& trace, const Advice& piece) {
  return fmt::format(
      R"("kind":"{}","kernel":{},{},"buffer":{},"title":{},"evidence":{},"cure":{},)"
      R"("at_stake_ns":{})",
      nameOf(piece.kind), piece.kernel == 0 ? "null" : jsonString(trace.kernel(piece.kernel).name),
      placeMembers(trace, piece.place), piece.buffer.empty() ? "null" : jsonString(piece.buffer),
      jsonString(piece.title), jsonString(piece.evidence), jsonString(piece.cure), piece.atStake);
}

std::string traceMembers(const TraceFile& trace) {
  const trace::Run& run = trace.run();
  std::vector<std::string> caveats = trace.caveats();
  for (std::string& caveat : caveats)
    caveat = jsonString(caveat);
  return fmt::format(R"("command":{},"processes":{},"whole":{},"fault_budget":{},"caveats":[{}])",
                     jsonString(run.command), run.processes, run.isWhole(), run.faultBudget,
                     fmt::join(caveats, ","));
}

std::string launchMembers(const trace::Launch& launch) {
  if (!launch.cost)
    return "";
  const trace::LineCost& cost = *launch.cost;
  return fmt::format(R"("first_touch_faults":{},"capacity_faults":{},"barrier_faults":{},)"
                     R"("bytes_used":{},"bytes_fetched":{},"used_per_fetched":{})",
                     cost.firstTouchFaults, cost.capacityFaults, cost.barrierFaults, cost.bytesUsed,
                     cost.bytesFetched, usedPerFetched(cost));
}

} // namespace

void writeReportJson(const std::filesystem::path& path, const TraceFile& trace,
                     std::span<const Advice> advice) {
  const std::vector<results::Finding> findings = trace.findings();
  const auto forEachLaunch = [&](const results::RunContents::LaunchVisitor& visit) {
    trace.forEachLaunch(
        [&](const trace::Launch& launch) { visit(launch.record, launchMembers(launch)); });
  };
  const std::string kernels = objects(
      trace.kernels(), [&](const trace::Kernel& kernel) { return kernelMembers(trace, kernel); },
      "\n  ");
  const std::string pieces =
      objects(advice, [&](const Advice& piece) { return adviceMembers(trace, piece); }, "\n  ");
  results::writeRunJson(
      path, trace.run().device,
      {.activity = trace.activity(),
       .forEachLaunch = forEachLaunch,
       .findings = findings,
       .moreMembers = fmt::format("\"trace\":{{{}}},\n \"kernels\":{},\n \"advice\":{}",
                                  traceMembers(trace), kernels, pieces)});
}

} // namespace mppasim::tools
