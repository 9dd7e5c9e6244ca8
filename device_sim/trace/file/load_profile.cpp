// The part of `TraceFile` that works out where each kernel's time goes.
#include "device_sim/trace/file/code_json.h"
#include "device_sim/trace/file/read_cost.h"
#include "device_sim/trace/file/trace_file.h"

#include <algorithm>

namespace mppasim::trace {
namespace {

using Lines = std::map<SourceLocation, Line>;

Cycles cyclesOf(const Code& code) {
  Cycles total = 0;
  for (std::size_t block = 0; block < code.blocks.size(); ++block)
    total += code.runs[block] * (code.blocks[block].cycles + code.blocks[block].overhead);
  return total;
}

/// Calls `visit` with each line's share of each block that ran, and with how often that did.
void forEachShare(const Code& code, const auto& visit) {
  for (std::size_t block = 0; block < code.blocks.size(); ++block)
    if (code.runs[block] != 0)
      for (const model::LineShare& share : code.blocks[block].lines)
        visit(share, static_cast<double>(code.runs[block]));
}

void addComputing(const Kernel& kernel, Lines& lines) {
  const double nsPerCycle = kernel.nsPerCycle();
  forEachShare(kernel.code, [&](const model::LineShare& share, double runs) {
    if (share.cycles != 0)
      lines[kernel.code.locate(share.place)].computeNs += nsPerCycle * share.cycles * runs;
  });
}

/// No event tells of a wait for local memory. So it is what experiments without banks and latency
/// saved, or all stalls if there is nothing else to wait for. Lines share it by their accesses.
void addLocalWaits(Kernel& kernel, Lines& lines) {
  double accesses = 0;
  forEachShare(kernel.code, [&](const model::LineShare& share, double runs) {
    accesses += share.localAccesses * runs;
  });
  if (accesses == 0 || kernel.stalled == 0)
    return;
  const Nanoseconds saved = std::max(kernel.experiments.timeSaved("local.banks=0"),
                                     kernel.experiments.timeSaved("local.banks=0,local.latency=0"));
  kernel.localWait =
      kernel.cost.stallCycles == 0 ? kernel.stalled : std::min(saved, kernel.stalled);
  const auto wait = static_cast<double>(kernel.localWait);
  const double rest = 1 - wait / static_cast<double>(kernel.stalled);
  for (auto& [id, buffer] : kernel.buffers)
    buffer.stalledNs *= rest;
  for (auto& [place, line] : lines) {
    line.stalledNs *= rest;
    line.copyWaits.stalledNs *= rest;
    for (auto& [id, buffer] : line.buffers)
      buffer.stalledNs *= rest;
  }
  forEachShare(kernel.code, [&](const model::LineShare& share, double runs) {
    if (share.localAccesses != 0)
      lines[kernel.code.locate(share.place)].stalledNs +=
          wait * share.localAccesses * runs / accesses;
  });
}

} // namespace

double Kernel::nsPerCycle() const {
  return static_cast<double>(compute) / static_cast<double>(std::max<Cycles>(computeCycles, 1));
}

Nanoseconds Experiments::timeSaved(const Outcome& outcome) const {
  if (outcome.time >= unchanged.time)
    return 0;
  return static_cast<Nanoseconds>(static_cast<double>(timeCovered) *
                                  static_cast<double>(unchanged.time - outcome.time) /
                                  static_cast<double>(unchanged.time));
}

Nanoseconds Experiments::timeSaved(std::string_view setting) const {
  const auto tried = std::ranges::find(keys, setting, &OtherKey::setting);
  return tried == keys.end() ? 0 : timeSaved(tried->outcome);
}

void TraceFile::loadCode() {
  Id id = 0;
  std::string json;
  for (Query row(database_, "SELECT kernel, json FROM kernel_code"); row.next(id, json);) {
    Code& code = kernelToLoad(id).code;
    std::optional<model::CodeProfile> profile = codeFrom(json);
    Query sources(database_, "SELECT value FROM kernel_code, json_each(sources) WHERE kernel = ?",
                  id);
    for (Id source = 0; sources.next(source);)
      code.sources.push_back(source);
    if (!profile || profile->files.size() != code.sources.size())
      missing("the code of kernel", id);
    static_cast<model::CodeProfile&>(code) = std::move(*profile);
    code.runs.resize(code.blocks.size());
  }
  Query row(database_, "SELECT kernel, block, sum(weight * runs) "
                       "FROM profile_use JOIN profile_block USING (profile) GROUP BY 1, 2");
  std::size_t block = 0;
  for (std::uint64_t runs = 0; row.next(id, block, runs);) {
    if (block >= kernel(id).code.runs.size())
      missing("block", static_cast<Id>(block));
    kernelToLoad(id).code.runs[block] = runs;
  }
  for (Kernel& kernel : kernels_)
    if (!kernel.code.blocks.empty())
      kernel.computeCycles = cyclesOf(kernel.code);
}

bool TraceFile::hasCode() const {
  return std::ranges::none_of(kernels_,
                              [](const Kernel& kernel) { return kernel.code.blocks.empty(); });
}

void TraceFile::loadExperiments(Kernel& kernel) const {
  Experiments& all = kernel.experiments;
  Id launch = 0;
  Query keys(database_, "SELECT launch, setting, time_ns, faults FROM experiment WHERE kernel = ?",
             kernel.id);
  for (results::WhatIf::OtherKey key;
       keys.next(launch, key.setting, key.outcome.time, key.outcome.faults);) {
    if (key.setting.empty())
      all.unchanged = key.outcome;
    else
      all.keys.push_back(key);
  }
  Query pages(database_,
              "SELECT page_size, pages_per_pe, time_ns, faults, whole FROM what_if "
              "WHERE kernel = ? ORDER BY 1, 2",
              kernel.id);
  for (results::WhatIf::OtherPages point;
       pages.next(point.pageSize, point.pagesPerPe, point.outcome.time, point.outcome.faults,
                  all.isWhole);)
    all.pages.push_back(point);

  if (launch == 0 && all.isWhole && kernel.launches == 1) {
    // An older trace has no times, and its faults hold only for a launch that was followed whole.
    all.unchanged.faults = all.faultsCovered = kernel.counters.pageFaults;
    return;
  }
  Query(database_, R"(
      SELECT sum(other.end_ns - other.start_ns), sum(other.page_faults)
      FROM launch AS tried JOIN launch AS other USING (
        kernel, global_x, global_y, global_z, local_x, local_y, local_z, units_offered)
      WHERE tried.id = ? AND 50 * abs(other.page_faults - tried.page_faults) <= tried.page_faults
        AND 50 * abs(other.compute_ns - tried.compute_ns) <= tried.compute_ns)",
        launch)
      .next(all.timeCovered, all.faultsCovered);
}

void TraceFile::loadLines() {
  std::map<Id, Lines> lines;
  Query row(database_, R"(
      SELECT kernel, weight, stalled_ns, buffer = 0 OR bytes_copied != 0,
             profile_use.stall_cycles,
             sum(profile_line.stall_cycles * (buffer = 0 OR bytes_copied != 0))
               OVER (PARTITION BY profile),
             profile_line.*
      FROM profile_use JOIN profile_line USING (profile))");
  Id id = 0;
  std::uint64_t weight = 0;
  double stalled = 0;
  bool copies = false;
  double allCycles = 0;
  double copyCycles = 0;
  Id profile = 0;
  SourceLocation place;
  for (Id buffer = 0; row.next(id, weight, stalled, copies, allCycles, copyCycles, profile,
                               place.source, place.line, buffer);) {
    Kernel& kernel = kernelToLoad(id);
    TotalCost total{readCost<LineCost>(row, weight)};
    const double heldUp = kernel.pesInGroup;
    total.stalledNs =
        stalled * static_cast<double>(total.cost.stallCycles) * (copies ? heldUp : 1) /
        std::max(static_cast<double>(weight) * (allCycles + (heldUp - 1) * copyCycles), 1.0);
    kernel.copyStalls += copies ? total.cost.stallCycles : 0;
    Line& line = lines[id][place];
    line += total;
    kernel.cost += total.cost;
    if (buffer == 0) {
      line.copyWaits += total;
      continue;
    }
    if (!kernel.buffers.contains(buffer))
      missing("buffer", buffer);
    line.buffers[buffer] += total;
    kernel.buffers[buffer] += total;
  }

  for (Kernel& kernel : kernels_) {
    addComputing(kernel, lines[kernel.id]);
    addLocalWaits(kernel, lines[kernel.id]);
    for (auto& [its, line] : lines[kernel.id])
      kernel.lines.emplace_back(std::move(line)).place = its;
    std::ranges::sort(kernel.lines, std::greater(), [](const Line& line) {
      return std::tuple(line.stalledNs, line.cost.stallCycles, line.computeNs, -line.place.source,
                        ~line.place.line);
    });
  }
}

} // namespace mppasim::trace
