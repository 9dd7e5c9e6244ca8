// Gathers what the page shows. page/types.d.ts describes it.
#include "device_sim/config/device_file.h"
#include "device_sim/config/memory_words.h"
#include "device_sim/support/files.h"
#include "device_sim/support/text.h"
#include "tools/mppasim/report/analysis/breakdown.h"
#include "tools/mppasim/report/analysis/loops.h"
#include "tools/mppasim/report/views/tracks.h"
#include "tools/mppasim/report/views/views.h"
#include "tools/mppasim/text/figures.h"
#include "tools/mppasim/text/schedule.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <random>

namespace mppasim::tools {
namespace {

using nlohmann::json;
using trace::Id;

constexpr std::string_view pageTemplate =
#include "page.inc"
    ;

// These keep the page quick to open.
constexpr std::size_t mostSlices = 120'000;
constexpr std::size_t mostQueueRows = 24;
constexpr std::size_t mostFaults = 100'000;
constexpr std::size_t mostFaultsOfKernel = 16'000;

json costJson(const trace::LineCost& cost, double stalledNs) {
  return {{"stalled", std::llround(stalledNs)},
          {"faults", {cost.firstTouchFaults, cost.capacityFaults, cost.barrierFaults}},
          {"writeBacks", cost.writeBacks},
          {"prefetches", cost.prefetches},
          {"atomics", cost.globalAtomics},
          {"bytesUsed", cost.bytesUsed},
          {"bytesFetched", cost.bytesFetched},
          {"bytesCopied", cost.bytesCopied}};
}

json deviceJson(const config::Device& device) {
  return {{"name", device.name},
          {"units", device.computeUnits},
          {"pes", device.pesPerUnit},
          {"clockMhz", device.clockMhz},
          {"pageSize", device.pageSize},
          {"pagesPerPe", device.pagesPerPe},
          {"peak", model::peakFloatOperations(device)},
          {"ddrBandwidth", device.bandwidths.ddrPerSecond}};
}

json linesJson(const trace::Kernel& kernel) {
  json lines = json::array();
  for (const trace::Line& line : kernel.lines) {
    json& entry = lines.emplace_back(costJson(line.cost, line.stalledNs));
    entry.update({{"source", line.place.source},
                  {"line", line.place.line},
                  {"compute", std::llround(line.computeNs)},
                  {"copyWait", std::llround(line.copyWaits.stalledNs)}});
    entry["buffers"] = json::array();
    for (const auto& [buffer, total] : line.buffers)
      if (const auto named = kernel.buffers.find(buffer); named != kernel.buffers.end())
        entry["buffers"].push_back(named->second.name);
  }
  return lines;
}

/// By buffer. A kernel's launches are laid end to end, without the gaps between them.
std::map<Id, json> sampleFaults(const trace::TraceFile& trace) {
  const std::size_t quota =
      std::min(mostFaultsOfKernel, mostFaults / std::max<std::size_t>(trace.kernels().size(), 1));
  trace::Query rows(trace.database(), R"(
      WITH placed AS (
        SELECT id, kernel,
               sum(end_ns - start_ns) OVER (PARTITION BY kernel ORDER BY id) - end_ns AS shift
        FROM launch)
      SELECT kernel, buffer, time_ns + shift, page, kind, line
      FROM fault JOIN placed ON placed.id = fault.launch)");
  // Every n-th fault would fall in step with the kernel's loops.
  std::minstd_rand random;
  std::map<Id, json> samples;
  Id kernel = 0;
  Id buffer = 0;
  for (std::array<std::uint64_t, 4> fault{};
       rows.next(kernel, buffer, fault[0], fault[1], fault[2], fault[3]);)
    if (random() % std::max<std::uint64_t>(trace.kernel(kernel).faultsKept, 1) < quota)
      samples[buffer].push_back(fault);
  return samples;
}

/// Scaled to all of the kernel's launches. A point is left out if the launches that its experiment
/// doesn't stand for could move it by more than a twentieth.
json whatIfJson(const trace::Kernel& kernel) {
  const trace::Experiments& tried = kernel.experiments;
  const auto scaled = [](std::uint64_t total, std::uint64_t covered, double change) {
    const double value = change * static_cast<double>(total);
    return 20.0 * static_cast<double>(total - covered) <=
                   std::min(value, static_cast<double>(total))
               ? json(std::llround(value))
               : json();
  };
  json points = json::array();
  for (const auto& [pageSize, pagesPerPe, outcome] : tried.pages) {
    const json faults = scaled(kernel.counters.pageFaults, tried.faultsCovered,
                               ratio(outcome.faults, tried.unchanged.faults));
    const json time =
        scaled(kernel.time, tried.timeCovered, ratio(outcome.time, tried.unchanged.time));
    if (!faults.is_null())
      points.push_back(
          {{"pageSize", pageSize}, {"pagesPerPe", pagesPerPe}, {"faults", faults}, {"time", time}});
  }
  return points;
}

json analysisJson(const trace::Kernel& kernel) {
  const Breakdown all = breakdownOf(kernel);
  json entry{{"launching", all.parts.launch},
             {"compute", all.parts.compute},
             {"imbalance", all.parts.imbalance},
             {"ddrWait", all.parts.ddr},
             {"bound", all.bound.name},
             {"boundReason", all.bound.reason},
             {"whyNoAdvice", whyNoAdvice(kernel)},
             {"floatOperations", all.floatOperations},
             {"peakShare", all.peakShare},
             {"bytesMoved", kernel.counters.bytesIn + kernel.counters.bytesOut},
             {"mix", json::array()},
             {"loops", json::array()}};
  for (std::size_t kind = 0; kind < all.mix.size(); ++kind)
    entry["mix"].push_back(json::array({model::mixKinds.at(kind), all.mix.at(kind)}));
  for (const HotLoop& loop : loopsOf(kernel))
    if (100 * loop.computeNs >= static_cast<double>(kernel.compute))
      entry["loops"].push_back({{"source", loop.place.source},
                                {"line", loop.place.line},
                                {"compute", std::llround(loop.computeNs)},
                                {"cyclesPerTurn", loop.cyclesPerTurn()},
                                {"limit", model::limitOf(*loop.main)},
                                {"schedule", scheduleRows(*loop.main)}});
  return entry;
}

unsigned boardsOf(const trace::TraceFile& trace, const trace::Kernel& kernel) {
  unsigned boards = 0;
  trace::Query(trace.database(), "SELECT count(DISTINCT board) FROM launch WHERE kernel = ?",
               kernel.id)
      .next(boards);
  return boards;
}

json kernelJson(const trace::TraceFile& trace, const trace::Kernel& kernel,
                std::map<Id, json>& faults) {
  json entry = costJson(kernel.cost, static_cast<double>(kernel.stalled));
  entry.update({{"id", kernel.id},
                {"name", kernel.shownName},
                {"options", kernel.program.options},
                {"source", kernel.place.source},
                {"line", kernel.place.line},
                {"device", deviceJson(kernel.device)},
                {"launches", kernel.launches},
                {"time", kernel.time},
                {"lines", linesJson(kernel)},
                {"whatIf", whatIfJson(kernel)},
                {"isWhatIfExact", kernel.experiments.isWhole && kernel.launches == 1},
                {"boards", boardsOf(trace, kernel)},
                {"buffers", json::array()},
                {"pes", json::array()},
                {"units", json::array()}});
  entry.update(analysisJson(kernel));
  for (const auto& [id, buffer] : kernel.buffers) {
    json& added = entry["buffers"].emplace_back(costJson(buffer.cost, buffer.stalledNs));
    added.update({{"name", buffer.name}, {"size", buffer.size}});
    added["sample"] = std::move(faults.try_emplace(id, json::array()).first->second);
  }
  for (const auto& [unit, pe, cost] : trace.pes(kernel))
    entry["pes"].push_back(
        {unit, pe, cost.faults, cost.writeBacks, cost.prefetches, cost.stallCycles});
  for (const auto& [unit, cycles, computing] : trace.units(kernel))
    entry["units"].push_back({unit, cycles, computing});
  return entry;
}

/// Neighbouring slices as one, which has the label of the longest.
json mergedJson(std::span<const Slice> slices) {
  const auto lengthOf = [](const Slice& slice) { return slice.interval.length(); };
  Slice sum = {.interval = {slices.front().interval.start, slices.back().interval.end}};
  Nanoseconds busy = 0;
  for (const Slice& slice : slices) {
    busy += lengthOf(slice);
    sum.stalled += slice.stalled;
    sum.faults += slice.faults;
    sum.bytes += slice.bytes;
  }
  return {sum.interval.start, lengthOf(sum), std::ranges::max(slices, {}, lengthOf).label,
          slices.size(),      busy,          sum.stalled,
          sum.faults,         sum.bytes};
}

/// Slices that together span no more than `grain` are merged.
json slicesJson(std::span<const Slice> slices, Nanoseconds grain) {
  json merged = json::array();
  while (!slices.empty()) {
    std::size_t count = 1;
    while (grain != 0 && count < slices.size() &&
           slices[count].interval.end - slices[0].interval.start <= grain)
      ++count;
    merged.push_back(mergedJson(slices.first(count)));
    slices = slices.subspan(count);
  }
  return merged;
}

json timelineJson(const trace::TraceFile& trace) {
  Tracks tracks = tracksOf(trace);
  std::size_t queueRows = 0;
  const std::size_t hiddenRows = std::erase_if(tracks.rows, [&](const Track& track) {
    return track.kind == Track::Kind::Queue && ++queueRows > mostQueueRows;
  });
  json timeline{{"end", tracks.end},
                {"hiddenRows", hiddenRows},
                {"labels", json::array()},
                {"rows", json::array()}};
  for (const SliceLabel& label : tracks.labels)
    timeline["labels"].push_back({{"text", label.text}, {"kernel", label.kernel}});
  for (const Track& track : tracks.rows) {
    // Any two merged neighbours span more than a grain, so a row stays within its quota.
    const std::size_t quota = std::max<std::size_t>(mostSlices / tracks.rows.size(), 1000);
    const Nanoseconds grain = track.slices.size() <= quota ? 0 : 2 * tracks.end / quota + 1;
    const bool namesBoard = tracks.boards > 1 && track.kind != Track::Kind::Queue;
    timeline["rows"].push_back(
        {{"name", namesBoard ? fmt::format("Board {}: {}", track.board, track.name) : track.name},
         {"kind",
          std::array{"queue", "link", "unit", "ddr"}.at(static_cast<std::size_t>(track.kind))},
         {"slices", slicesJson(track.slices, grain)}});
  }
  return timeline;
}

json pageData(const trace::TraceFile& trace, std::span<const Advice> advice) {
  const config::MemoryWords words = config::memoryWords(trace.run().device);
  std::vector<std::string> caveats = trace.caveats();
  caveats.push_back(config::timingCaveat(trace.run().device));
  json data{{"words",
             {{"page", words.page},
              {"pages", words.pages},
              {"fault", words.fault},
              {"faults", words.faults},
              {"page faults", words.pageFaults}}},
            {"command", trace.run().command},
            {"writer", trace.run().writer},
            {"processes", trace.run().processes},
            {"device", deviceJson(trace.run().device)},
            {"caveats", caveats},
            {"timeline", timelineJson(trace)},
            {"sources", json::object()},
            {"kernels", json::array()},
            {"advice", json::array()},
            {"findings", json::array()}};
  for (const auto& [id, source] : trace.sources())
    data["sources"][std::to_string(id)] = {{"name", source.shownName()}, {"lines", source.lines()}};
  std::map<Id, json> faults = sampleFaults(trace);
  for (const trace::Kernel& kernel : trace.kernels())
    data["kernels"].push_back(kernelJson(trace, kernel, faults));
  for (const Advice& piece : advice)
    data["advice"].push_back({{"kernel", piece.kernel},
                              {"source", piece.place.source},
                              {"line", piece.place.line},
                              {"title", piece.title},
                              {"evidence", piece.evidence},
                              {"cure", piece.cure},
                              {"atStake", piece.atStake},
                              {"basis", nameOf(piece.basis)},
                              {"otherLines", piece.otherLines}});
  for (const results::Finding& finding : trace.findings())
    data["findings"].push_back({{"kind", nameOf(finding.kind)},
                                {"kernel", finding.kernel},
                                {"line", finding.line},
                                {"message", finding.message}});
  return data;
}

} // namespace

void writePage(const std::filesystem::path& path, const trace::TraceFile& trace,
               std::span<const Advice> advice) {
  constexpr std::string_view marker = R"("the trace goes here")";
  std::string page(pageTemplate);
  const std::string data =
      pageData(trace, advice).dump(-1, ' ', false, json::error_handler_t::replace);
  // Without a "<", nothing in the data can end the script element that holds it.
  page.replace(page.find(marker), marker.size(), replaced(data, "<", "\\u003c"));
  createFile(path).write(page);
}

} // namespace mppasim::tools
