#include "device_sim/trace/record/launch_writer.h"

#include "device_sim/support/hash.h"
#include "device_sim/trace/file/code_json.h"
#include "device_sim/trace/file/trace_format.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace mppasim::trace {
namespace {

/// An INSERT that adds to the counts of a row that exists, as a pooled profile needs.
template <typename Cost>
std::string insertOrAdd(std::string_view table, std::string_view keyParameters) {
  std::string parameters(keyParameters);
  std::string sums;
  for (const Column<Cost>& column : Cost::columns()) {
    parameters += ", ?";
    sums += fmt::format("{1}{0} = {0} + excluded.{0}", column.name, sums.empty() ? "" : ", ");
  }
  return fmt::format("INSERT INTO {} VALUES ({}) ON CONFLICT DO UPDATE SET {}", table, parameters,
                     sums);
}

template <typename Cost>
auto countsOf(const Cost& cost) {
  static constexpr auto columns = Cost::columns();
  std::array<std::uint64_t, columns.size()> counts{};
  std::ranges::transform(columns, counts.begin(), [&](auto column) { return cost.*column.field; });
  return counts;
}

/// Regions are named for messages, in quotes.
std::string_view unquoted(std::string_view name) {
  const bool isQuoted = name.size() > 2 && name.front() == '\'' && name.back() == '\'';
  return isQuoted ? name.substr(1, name.size() - 2) : name;
}

model::Extent globalIdOf(const SampledFault& fault, const model::NdRange& range) {
  return range.globalIdOf(fault.group,
                          model::positionIn(range.sizeOfGroup(fault.group), fault.localIndex));
}

class Digest {
public:
  template <typename T>
  void add(std::span<const T> values) {
    static_assert(std::has_unique_object_representations_v<T>);
    bytes_.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }
  template <typename... T>
  void addEach(const T&... values) {
    (add(std::span(&values, 1)), ...);
  }
  /// Never 0.
  [[nodiscard]] std::uint64_t value() const { return hashOf(bytes_) | 1; }

private:
  std::string bytes_;
};

class LaunchWriter {
public:
  LaunchWriter(const Database& database, const LaunchOwner& owner, TracedProgram& program,
               const FinishedLaunch& launch, LaunchProfiler& profiler)
      : database_(database), owner_(owner), program_(program), launch_(launch),
        record_(launch.record), profiler_(profiler), observed_(profiler.launch()),
        kernel_(program.kernels[record_.kernel]) {}

  void write() {
    findKernel();
    for (const auto& [access, own] : profiler_.accesses()) {
      const model::ProbedSite& site = observed_.sites[access.site];
      lines_[{idOfSource(site.file), site.line, idOfBuffer(access.region)}] += own.cost;
    }
    const Id profile = findProfile();
    addLaunch(profile);
    addMemoryUses();
    if (profiler_.sample().isWanted() && record_.counters.pageFaults != 0)
      addFaults(profile);
    if (!launch_.whatIf.pages.empty() || !launch_.whatIf.keys.empty())
      replaceWhatIf();
  }

private:
  struct LineKey {
    Id source;
    std::int64_t line;
    Id buffer;

    auto operator<=>(const LineKey&) const = default;
  };

  [[nodiscard]] Id idOf(std::uint64_t number) const { return idInProcess(owner_.process, number); }

  Id idOfSource(std::string_view name) {
    if (const auto known = program_.sources.find(name); known != program_.sources.end())
      return known->second;
    const std::string& text = program_.texts[std::string(name)];
    const std::uint64_t digest = hashOf(fmt::format("{}\n{}", name, text));
    database_.run("INSERT OR IGNORE INTO source (digest, name, text) VALUES (?, ?, ?)", digest,
                  name, text);
    return program_.sources[std::string(name)] =
               database_.number("SELECT id FROM source WHERE digest = ?", digest);
  }

  void findKernel() {
    if (kernel_.id != 0)
      return;
    database_.run("INSERT OR IGNORE INTO kernel (program, device, name, source, line) "
                  "VALUES (?, ?, ?, ?, ?)",
                  program_.name.digest, owner_.device, record_.kernel,
                  idOfSource(observed_.kernel.file), observed_.kernel.line);
    kernel_.id = database_.number("SELECT id FROM kernel WHERE (program, device, name) = (?, ?, ?)",
                                  program_.name.digest, owner_.device, record_.kernel);
    database_.run("INSERT OR IGNORE INTO program VALUES (?, ?, ?)", program_.name.digest,
                  program_.name.label, program_.name.options);
    std::vector<Id> sources;
    sources.reserve(kernel_.code.files.size());
    for (const std::string& file : kernel_.code.files)
      sources.push_back(idOfSource(file));
    database_.run("INSERT OR IGNORE INTO kernel_code VALUES (?, ?, ?)", kernel_.id,
                  jsonOf(kernel_.code), fmt::format("[{}]", fmt::join(sources, ",")));
  }

  void replaceWhatIf() {
    const results::WhatIf& whatIf = launch_.whatIf;
    database_.run("DELETE FROM what_if WHERE kernel = ?", kernel_.id);
    database_.run("DELETE FROM experiment WHERE kernel = ?", kernel_.id);
    for (const auto& [pageSize, pagesPerPe, outcome] : whatIf.pages)
      database_.run("INSERT INTO what_if VALUES (?, ?, ?, ?, ?, ?)", kernel_.id, pageSize,
                    pagesPerPe, outcome.faults, whatIf.isWhole, outcome.time);
    const auto add = [&](const std::string& setting, results::WhatIf::Outcome outcome) {
      database_.run("INSERT INTO experiment VALUES (?, ?, ?, ?, ?)", kernel_.id, setting,
                    idOf(launch_.number), outcome.time, outcome.faults);
    };
    add("", whatIf.unchanged);
    for (const auto& [setting, outcome] : whatIf.keys)
      add(setting, outcome);
  }

  [[nodiscard]] Nanoseconds computeTime() const {
    double cycles = 0;
    for (const auto& [block, runs] : profiler_.blockRuns()) {
      const model::BlockProfile& code = kernel_.code.blocks.at(block);
      cycles += static_cast<double>(runs) * static_cast<double>(code.cycles + code.overhead);
    }
    const config::Device& device = profiler_.device();
    double pes = 0;
    for (const model::UnitCost& unit : launch_.cost.units)
      pes += device.pesPerGroup() == 1 ? unit.groupsAtOnce : observed_.pes;
    return std::llround(cycles * 1000 / device.clockMhz / pes);
  }

  Id idOfBuffer(std::uint32_t index) {
    const model::ProbedRegion& region = observed_.regions[index];
    if (region.allocation == 0)
      return 0;
    TracedProgram::Buffer& buffer = kernel_.buffers[std::string(region.name)];
    if (buffer.id == 0 || region.size > buffer.size) {
      buffer.size = region.size;
      buffer.id =
          database_.number("INSERT INTO buffer (kernel, name, parameter, size) VALUES (?, ?, ?, ?) "
                           "ON CONFLICT DO UPDATE SET size = max(size, excluded.size) RETURNING id",
                           kernel_.id, unquoted(region.name), region.parameter, region.size);
    }
    usedRegions_[index] = buffer.id;
    return buffer.id;
  }

  [[nodiscard]] Nanoseconds startOf(const model::UnitBooking& booking) const {
    return booking.interval.start - record_.timing.interval.start;
  }

  [[nodiscard]] std::uint64_t digestOfProfile() const {
    Digest digest;
    for (const auto& [key, cost] : lines_)
      digest.addEach(key, cost);
    for (const auto& [block, runs] : profiler_.blockRuns())
      digest.addEach(block, runs);
    for (std::size_t chunk = 0; chunk < launch_.bookings.size(); ++chunk) {
      const model::UnitBooking& booking = launch_.bookings[chunk];
      const model::UnitCost& cost = launch_.cost.units[chunk];
      digest.addEach(booking.unit, startOf(booking), cost.total, cost.computing);
      digest.add(profiler_.pesOf(chunk));
    }
    return digest.value();
  }

  Id findProfile() {
    std::uint64_t digest = digestOfProfile();
    if (const Id known = database_.number("SELECT id FROM profile WHERE kernel = ? AND digest = ?",
                                          kernel_.id, digest))
      return known;

    const std::uint64_t rows = lines_.size() + profiler_.blockRuns().size() +
                               launch_.bookings.size() * (1 + observed_.pes);
    if (rows <= rowsLeft())
      spendRows(rows);
    else
      digest = 0;
    Cycles stallCycles = 0;
    for (const auto& [key, cost] : lines_)
      stallCycles += cost.stallCycles;
    const Id profile = database_.number(
        "INSERT INTO profile (kernel, digest, stall_cycles) VALUES (?, ?, ?) "
        "ON CONFLICT DO UPDATE SET stall_cycles = stall_cycles + excluded.stall_cycles "
        "RETURNING id",
        kernel_.id, digest, stallCycles);
    addDetails(profile);
    return profile;
  }

  void addDetails(Id profile) {
    // Commands may still end while static objects are destroyed.
    static const auto* const addLine =
        new std::string(insertOrAdd<LineCost>("profile_line", "?, ?, ?, ?"));
    static const auto* const addPe = new std::string(insertOrAdd<PeCost>("profile_pe", "?, ?, ?"));

    for (const auto& [key, cost] : lines_)
      database_.run(addLine->c_str(), profile, key.source, key.line, key.buffer, countsOf(cost));
    for (const auto& [block, runs] : profiler_.blockRuns())
      database_.run("INSERT INTO profile_block VALUES (?, ?, ?) "
                    "ON CONFLICT DO UPDATE SET runs = runs + excluded.runs",
                    profile, block, runs);
    for (std::size_t chunk = 0; chunk < launch_.bookings.size(); ++chunk) {
      const model::UnitBooking& booking = launch_.bookings[chunk];
      const model::UnitCost& cost = launch_.cost.units[chunk];
      database_.run("INSERT INTO profile_unit VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
                    "busy_ns = busy_ns + excluded.busy_ns, cycles = cycles + excluded.cycles, "
                    "computing_cycles = computing_cycles + excluded.computing_cycles",
                    profile, booking.unit, startOf(booking), booking.interval.length(), cost.total,
                    cost.computing);
      for (unsigned pe = 0; pe < observed_.pes; ++pe)
        if (const PeCost& own = profiler_.pesOf(chunk)[pe]; own != PeCost{})
          database_.run(addPe->c_str(), profile, booking.unit, pe, countsOf(own));
    }
  }

  void addLaunch(Id profile) {
    const model::NdRange& range = record_.range;
    const model::Counters& counters = record_.counters;
    const model::LaunchTiming& timing = record_.timing;
    database_.run("INSERT INTO launch VALUES (?, ?, nullif(?, 0), ?, ?, ?, ?, nullif(?, ''), ?, "
                  "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  idOf(launch_.number), idOf(record_.sequence),
                  launch_.parent == 0 ? 0 : idOf(launch_.parent), kernel_.id, profile,
                  record_.board, nameOf(record_.engine), record_.fallbackReason, range.dimensions,
                  range.offset, range.global, range.local, launch_.unitsOffered, record_.unitsUsed,
                  timing.interval.start, timing.interval.end, timing.stalled, counters.pageFaults,
                  counters.writeBacks, counters.prefetches, counters.globalAtomics,
                  counters.bytesIn, counters.bytesOut, record_.peCycles, record_.registersNeeded,
                  computeTime());
  }

  void addMemoryUses() {
    std::set<std::uint32_t> written;
    for (const auto& [access, own] : profiler_.accesses())
      if (own.writes)
        written.insert(access.region);
    // A page is dirtied only once, so writing to one region can hide writes to another beside it.
    const auto mayBeWritten = [&](const model::ProbedRegion& region) {
      return std::ranges::any_of(written, [&](std::uint32_t other) {
        return observed_.regions[other].allocation == region.allocation;
      });
    };
    for (const auto& [index, buffer] : usedRegions_) {
      const model::ProbedRegion& region = observed_.regions[index];
      addMemoryUse(database_, idOf(record_.sequence),
                   {region.allocation, region.origin, region.size, mayBeWritten(region)});
    }
  }

  /// The page's buffer and its number there. Where regions share a page, `preferred` has it.
  [[nodiscard]] std::pair<std::optional<Id>, std::optional<std::uint64_t>>
  locate(model::Page page, std::uint32_t preferred) const {
    const Bytes pageSize = profiler_.device().pageSize;
    const auto holds = [&](std::uint32_t index) {
      const model::ProbedRegion& region = observed_.regions[index];
      return page >= region.pagedAt / pageSize && page * pageSize < region.pagedAt + region.size;
    };
    auto found = usedRegions_.find(preferred);
    if (found == usedRegions_.end() || !holds(preferred))
      found =
          std::ranges::find_if(usedRegions_, [&](const auto& used) { return holds(used.first); });
    if (found == usedRegions_.end())
      return {};
    return {found->second, page - observed_.regions[found->first].pagedAt / pageSize};
  }

  /// Gives the first one's id.
  Id keepFaults(std::span<SampledFault> faults) {
    std::ranges::sort(faults, {}, [](const SampledFault& fault) {
      return std::tuple(fault.time, fault.chunk, fault.pe, fault.rank);
    });
    const config::Device& device = profiler_.device();
    const Id first = database_.number("SELECT ifnull(max(id), 0) + 1 FROM kept_fault");
    for (const SampledFault& fault : faults) {
      const model::UnitBooking& booking = launch_.bookings[fault.chunk];
      const model::ProbedSite& site = observed_.sites[fault.site];
      const auto [buffer, page] = locate(fault.page, fault.region);
      const auto [evictedBuffer, evictedPage] = locate(fault.evicted, fault.region);
      database_.run("INSERT INTO kept_fault VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    startOf(booking) + device.latencies.launch +
                        fault.time * 1000 / device.clockMhz,
                    booking.unit, fault.pe, globalIdOf(fault, record_.range), idOfSource(site.file),
                    site.line, fault.kind, buffer, page, evictedBuffer, evictedPage);
    }
    return first;
  }

  /// Of all that goes into their rows.
  [[nodiscard]] std::uint64_t digestOfFaults(std::span<const SampledFault> faults,
                                             Id profile) const {
    Digest digest;
    digest.addEach(profile, record_.range.offset, record_.range.global, record_.range.local);
    for (const model::ProbedRegion& region : observed_.regions)
      digest.addEach(region.pagedAt, region.size);
    for (const model::UnitBooking& booking : launch_.bookings)
      digest.addEach(booking.unit, startOf(booking));
    std::uint64_t inAnyOrder = 0;
    for (const SampledFault& fault : faults)
      inAnyOrder += hashOf({reinterpret_cast<const char*>(&fault), sizeof fault});
    digest.addEach(inAnyOrder);
    return digest.value();
  }

  void addFaults(Id profile) {
    const std::uint64_t allowed = std::min<std::uint64_t>(
        rowsLeft(), database_.number("SELECT fault_budget - faults_kept FROM run, kernel "
                                     "WHERE id = ?",
                                     kernel_.id));
    const std::span<SampledFault> faults = profiler_.sample().take(allowed);
    if (!faults.empty()) {
      // Writing the rows takes longer than a launch that has so few faults.
      Id& first = kernel_.firstFaults[digestOfFaults(faults, profile)];
      if (first == 0)
        first = keepFaults(faults);
      database_.run("INSERT INTO launch_faults VALUES (?, ?, ?)", idOf(launch_.number), first,
                    first + faults.size() - 1);
    }
    database_.run("UPDATE kernel SET faults_kept = faults_kept + ? WHERE id = ?", faults.size(),
                  kernel_.id);
    spendRows(faults.size());
    kernel_.faultsLeft = allowed - faults.size();
  }

  [[nodiscard]] std::uint64_t rowsLeft() const {
    return database_.number("SELECT rows_left FROM run");
  }
  void spendRows(std::uint64_t rows) const {
    database_.run("UPDATE run SET rows_left = rows_left - ?", rows);
  }

  const Database& database_;
  const LaunchOwner& owner_;
  TracedProgram& program_;
  const FinishedLaunch& launch_;
  const results::LaunchRecord& record_;
  LaunchProfiler& profiler_;
  const model::ProbedLaunch& observed_;
  TracedProgram::Kernel& kernel_;
  std::map<LineKey, LineCost> lines_;
  std::map<std::uint32_t, Id> usedRegions_; ///< With their buffers.
};

} // namespace

void addMemoryUse(const Database& database, Id command, const MemoryUse& use) {
  database.run("INSERT OR IGNORE INTO memory_use VALUES (?, ?, ?, ?, ?)", command, use.allocation,
               use.origin, use.size, use.writes);
}

void writeLaunch(const Database& database, const LaunchOwner& owner, TracedProgram& program,
                 const FinishedLaunch& launch, LaunchProfiler& profiler) {
  LaunchWriter(database, owner, program, launch, profiler).write();
}

} // namespace mppasim::trace
