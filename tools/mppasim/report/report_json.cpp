#include "tools/mppasim/report/report_json.h"

#include "device_sim/results/run_json.h"
#include "tools/mppasim/report/analysis/breakdown.h"
#include "tools/mppasim/report/analysis/loops.h"
#include "tools/mppasim/text/figures.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace mppasim::tools {
namespace {

using Json = nlohmann::ordered_json;
using trace::TraceFile;

/// An object's text without its braces, which the run's JSON takes into objects of its own.
std::string membersOf(const Json& object, int indent = -1) {
  const std::string text = object.dump(indent, ' ', false, Json::error_handler_t::replace);
  return text.substr(1, text.size() - 2);
}

Json usedPerFetched(const trace::LineCost& cost) {
  return cost.bytesFetched == 0 ? Json() : Json(ratio(cost.bytesUsed, cost.bytesFetched));
}

Json withCost(Json entry, const trace::TotalCost& total) {
  entry["stalled_ns"] = std::llround(total.stalledNs);
  entry["page_faults"] = total.cost.faults();
  for (const auto& [name, field] : trace::LineCost::columns())
    entry[std::string(name)] = total.cost.*field;
  entry["used_per_fetched"] = usedPerFetched(total.cost);
  return entry;
}

Json placeJson(const TraceFile& trace, trace::SourceLocation place) {
  if (place.source == 0)
    return {{"file", nullptr}, {"line", nullptr}, {"text", nullptr}};
  const trace::Source& source = trace.source(place.source);
  return {{"file", source.name()}, {"line", place.line}, {"text", source.line(place.line)}};
}

Json buffersJson(const trace::Kernel& kernel, const auto& totalsByBuffer) {
  Json buffers = Json::array();
  for (const auto& [id, total] : totalsByBuffer) {
    const trace::Buffer& buffer = kernel.buffers.at(id);
    buffers.push_back(withCost({{"name", buffer.name}, {"size", buffer.size}}, total));
  }
  return buffers;
}

Json breakdownJson(const trace::Kernel& kernel) {
  const Breakdown all = breakdownOf(kernel);
  Json entry{{"launch_ns", all.parts.launch},
             {"compute_ns", all.parts.compute},
             {"imbalance_ns", all.parts.imbalance},
             {"ddr_ns", all.parts.ddr},
             {"float_operations", all.floatOperations},
             {"peak_share", all.peakShare},
             {"bound", all.bound.name},
             {"bound_reason", all.bound.reason}};
  for (std::size_t kind = 0; kind < all.mix.size(); ++kind)
    entry["operations"][std::string(model::mixKinds.at(kind))] = all.mix.at(kind);
  return entry;
}

Json loopsJson(const TraceFile& trace, const trace::Kernel& kernel) {
  Json loops = Json::array();
  for (const HotLoop& loop : loopsOf(kernel)) {
    Json& entry = loops.emplace_back(placeJson(trace, loop.place));
    entry.update({{"compute_ns", std::llround(loop.computeNs)},
                  {"turns", loop.turns},
                  {"cycles_per_turn", loop.cyclesPerTurn()},
                  {"limit", model::limitOf(*loop.main)}});
  }
  return loops;
}

Json kernelJson(const TraceFile& trace, const trace::Kernel& kernel) {
  Json entry{{"kernel", kernel.name}};
  entry.update(placeJson(trace, kernel.place));
  entry.update(withCost({{"launches", kernel.launches}, {"simulated_ns", kernel.time}},
                        {kernel.cost, static_cast<double>(kernel.stalled)}));
  entry.update(breakdownJson(kernel));
  entry["program"] = {{"label", kernel.program.label}, {"options", kernel.program.options}};
  entry["loops"] = loopsJson(trace, kernel);
  entry["faults_kept"] = kernel.faultsKept;
  entry["buffers"] = buffersJson(kernel, kernel.buffers);
  entry["lines"] = Json::array();
  for (const trace::Line& line : kernel.lines) {
    Json& added = entry["lines"].emplace_back(withCost(placeJson(trace, line.place), line));
    added["compute_ns"] = std::llround(line.computeNs);
    added["buffers"] = buffersJson(kernel, line.buffers);
  }
  return entry;
}

Json adviceJson(const TraceFile& trace, const Advice& piece) {
  Json entry{{"kind", piece.kind},
             {"kernel", piece.kernel == 0 ? Json() : Json(trace.kernel(piece.kernel).name)}};
  entry.update(placeJson(trace, piece.place));
  entry.update({{"buffer", piece.buffer.empty() ? Json() : Json(piece.buffer)},
                {"title", piece.title},
                {"evidence", piece.evidence},
                {"cure", piece.cure},
                {"at_stake_ns", piece.atStake},
                {"basis", nameOf(piece.basis)},
                {"other_lines", piece.otherLines}});
  return entry;
}

Json launchJson(const trace::LineCost& cost) {
  return {
      {"first_touch_faults", cost.firstTouchFaults}, {"capacity_faults", cost.capacityFaults},
      {"barrier_faults", cost.barrierFaults},        {"bytes_used", cost.bytesUsed},
      {"bytes_fetched", cost.bytesFetched},          {"used_per_fetched", usedPerFetched(cost)}};
}

} // namespace

void writeReportJson(const std::filesystem::path& path, const TraceFile& trace,
                     std::span<const Advice> advice) {
  const trace::Run& run = trace.run();
  Json more{{"trace",
             {{"command", run.command},
              {"processes", run.processes},
              {"whole", run.isWhole()},
              {"fault_budget", run.faultBudget},
              {"caveats", trace.caveats()}}},
            {"kernels", Json::array()},
            {"advice", Json::array()}};
  for (const trace::Kernel& kernel : trace.kernels())
    more["kernels"].push_back(kernelJson(trace, kernel));
  for (const Advice& piece : advice)
    more["advice"].push_back(adviceJson(trace, piece));

  const std::vector<results::Finding> findings = trace.findings();
  const auto forEachLaunch = [&](const results::RunContents::LaunchVisitor& visit) {
    trace.forEachLaunch([&](const trace::Launch& launch) {
      visit(launch.record, launch.cost ? membersOf(launchJson(*launch.cost)) : "");
    });
  };
  results::writeRunJson(path, run.device,
                        {.activity = trace.activity(),
                         .forEachLaunch = forEachLaunch,
                         .findings = findings,
                         .moreMembers = membersOf(more, 1)});
}

} // namespace mppasim::tools
