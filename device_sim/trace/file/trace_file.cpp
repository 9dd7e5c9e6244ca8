#include "device_sim/trace/file/trace_file.h"

#include "device_sim/config/device_file.h"
#include "device_sim/config/memory_words.h"
#include "device_sim/trace/file/read_cost.h"
#include "device_sim/trace/file/trace_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>

namespace mppasim::trace {
namespace {

/// The end of a list of columns: each counter of a launch, as the argument of `function`.
std::string counterColumns(std::string_view function = {}) {
  std::string columns;
  for (const model::CounterField& field : model::counterFields)
    columns += fmt::format(", {}(launch.{})", function, field.name);
  return columns;
}

void readCounters(Query& row, model::Counters& counters) {
  for (const model::CounterField& field : model::counterFields)
    row.read(counters.*field.member);
}

/// The value of an enumeration whose `nameOf` is `name`.
template <typename Enumeration>
std::optional<Enumeration> valueNamed(std::string_view name) {
  for (unsigned value = 0; value <= std::numeric_limits<std::uint8_t>::max(); ++value)
    if (nameOf(static_cast<Enumeration>(value)) == name)
      return static_cast<Enumeration>(value);
  return std::nullopt;
}

} // namespace

Source::Source(std::string name, std::string_view text) : name_(std::move(name)) {
  if (text.starts_with("\xef\xbb\xbf"))
    text.remove_prefix(3);
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines_.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
  }
}

std::string_view Source::line(unsigned number) const {
  return number == 0 || number > lines_.size() ? std::string_view() : lines_[number - 1];
}

TraceFile::TraceFile(const std::filesystem::path& path)
    : database_(openTrace(path, Database::Mode::Read)) {
  // One snapshot, even of a trace that is still being written.
  database_.execute("BEGIN");
  loadRun();
  loadKernels();
  nameKernels();
  loadCode();
  for (Kernel& kernel : kernels_)
    loadExperiments(kernel);
  loadLines();
}

void TraceFile::missing(std::string_view what, Id id) const {
  throw TraceError(fmt::format("can't read the trace '{}': it is damaged (it lacks {} {})",
                               database_.path().string(), what, id));
}

void TraceFile::loadRun() {
  Id id = 0;
  std::string name;
  std::string text;
  for (Query row(database_, "SELECT id, toml FROM device"); row.next(id, text);)
    devices_[id] = config::DeviceFile::parse(text, database_.path().string()).device();
  for (Query row(database_, "SELECT id, name, text FROM source"); row.next(id, name, text);)
    sources_.emplace(id, Source(name, text));

  Query row(database_,
            "SELECT writer, command, device, fault_budget, signal NOT NULL, exit_status, signal, "
            "lost_launches, model, only_kernels, "
            "(SELECT count(*) FROM launch WHERE profile IN (SELECT id FROM profile WHERE pooled)), "
            "(SELECT count(*) FROM process) FROM run");
  if (!row.next(run_.writer, run_.command, id, run_.faultBudget, run_.hasEnded, run_.exitStatus,
                run_.signal, run_.lostLaunches, run_.modelVersion, run_.onlyKernels,
                run_.pooledLaunches, run_.processes))
    missing("run", 1);
  if (!devices_.contains(id))
    missing("device", id);
  run_.device = devices_[id];
}

void TraceFile::loadKernels() {
  static const std::string sql = fmt::format(
      "SELECT kernel.id, name, source, line, device, faults_kept, program, count(*), "
      "sum(end_ns - start_ns) AS time, sum(stalled_ns), sum(compute_ns), sum(units_used), "
      "sum(pe_cycles), max(registers_needed), max(local_x * local_y * local_z){} "
      "FROM launch JOIN kernel ON kernel.id = launch.kernel "
      "GROUP BY kernel.id ORDER BY time DESC, name, kernel.id",
      counterColumns("sum"));
  Query row(database_, sql.c_str());
  Id device = 0;
  std::optional<Nanoseconds> compute;
  for (Kernel kernel; row.next(kernel.id, kernel.name, kernel.place.source, kernel.place.line,
                               device, kernel.faultsKept, kernel.program.digest, kernel.launches,
                               kernel.time, kernel.stalled, compute, kernel.unitLaunches,
                               kernel.computeCycles, kernel.registersNeeded, kernel.pesInGroup);) {
    readCounters(row, kernel.counters);
    if (!devices_.contains(device))
      missing("device", device);
    kernel.device = devices_[device];
    // For an older trace. `loadCode` knows better.
    kernel.computeCycles -= std::min(kernel.counters.pageFaults * kernel.device.latencies.faultTrap,
                                     kernel.computeCycles);
    kernel.pesInGroup = std::min(kernel.pesInGroup, kernel.device.pesPerGroup());
    const Nanoseconds otherwise = kernel.stalled + kernel.launches * kernel.device.latencies.launch;
    const Nanoseconds rest = kernel.time - std::min(otherwise, kernel.time);
    kernel.compute = std::min(compute.value_or(rest), rest);
    kernelPlaces_[kernel.id] = kernels_.size();
    kernels_.push_back(kernel);
  }

  Query buffers(database_, "SELECT id, kernel, name, size FROM buffer");
  Id id = 0;
  Id owner = 0;
  for (Buffer buffer; buffers.next(id, owner, buffer.name, buffer.size);)
    kernelToLoad(owner).buffers[id] = buffer;

  Query waits(database_, R"(
      SELECT kernel, sum(max(simulated_ns - launches * (
               SELECT max(start_ns + busy_ns) FROM profile_unit WHERE profile = used.profile), 0))
      FROM profile_use AS used WHERE profile NOT IN (SELECT id FROM profile WHERE pooled)
      GROUP BY kernel)");
  for (Nanoseconds wait = 0; waits.next(owner, wait);)
    kernelToLoad(owner).ddrWait = std::min(wait, kernel(owner).stalled);
}

void TraceFile::nameKernels() {
  results::ProgramNames names;
  std::map<std::string, unsigned> kernelsOfName;
  for (Kernel& kernel : kernels_) {
    Query(database_, "SELECT label, options FROM program WHERE digest = ?", kernel.program.digest)
        .next(kernel.program.label, kernel.program.options);
    names.add(kernel.program);
    ++kernelsOfName[kernel.name];
  }
  for (Kernel& kernel : kernels_) {
    kernel.shownName = kernel.name;
    if (names.find(kernel.program.digest) == nullptr)
      continue;
    if (kernelsOfName[kernel.name] > 1)
      kernel.shownName += " [" + kernel.program.tag() + ']';
    if (const auto own = sources_.find(kernel.place.source); own != sources_.end())
      own->second.showAs(kernel.program.shown(own->second.name()));
  }
}

Kernel& TraceFile::kernelToLoad(Id id) { return const_cast<Kernel&>(kernel(id)); }

const Kernel& TraceFile::kernel(Id id) const {
  const auto found = kernelPlaces_.find(id);
  if (found == kernelPlaces_.end())
    missing("kernel", id);
  return kernels_[found->second];
}

const Source& TraceFile::source(Id id) const {
  const auto found = sources_.find(id);
  if (found == sources_.end())
    missing("source", id);
  return found->second;
}

std::vector<results::Finding> TraceFile::findings() const {
  std::vector<results::Finding> findings;
  Query row(database_, "SELECT kind, kernel, file, line, message FROM finding ORDER BY rowid");
  std::string kind;
  for (results::Finding finding;
       row.next(kind, finding.kernel, finding.file, finding.line, finding.message);) {
    if (const auto known = valueNamed<results::FindingKind>(kind)) {
      finding.kind = *known;
      findings.push_back(finding);
    }
  }
  return findings;
}

model::Activity TraceFile::activity() const {
  Query row(
      database_,
      "SELECT sum(cycles), sum(units), sum(ddr), sum(link), sum(migrated), max(end_ns) FROM ("
      "  SELECT command, pe_cycles AS cycles, bytes_in + bytes_out AS units, 0 AS ddr, 0 AS link, "
      "         0 AS migrated, end_ns FROM launch UNION ALL"
      "  SELECT command, 0, 0, bytes * (route = ?1), bytes * (route != ?1), bytes * migrates, "
      "         end_ns FROM transfer) GROUP BY command / ?2",
      nameOf(results::Route::InDdr), idsPerProcess);
  model::Activity all;
  for (model::Activity process;
       row.next(process.peCycles, process.unitBytes, process.ddrBytes, process.hostLinkBytes,
                process.migratedBytes, process.elapsed);)
    all.append(process);
  return all;
}

std::vector<std::string> TraceFile::caveats() const {
  std::vector<std::string> caveats;
  if (run_.lostLaunches != 0)
    caveats.push_back(fmt::format("The trace is incomplete: {} of the run's launches could not be "
                                  "written.",
                                  run_.lostLaunches));
  if (run_.signal != 0)
    caveats.push_back(fmt::format("The program was ended by signal {} ({}). The trace holds the "
                                  "launches that had finished.",
                                  run_.signal, strsignal(run_.signal)));
  else if (!run_.hasEnded)
    caveats.emplace_back("The program's end was not recorded. The trace holds the launches that "
                         "had finished.");
  else if (run_.exitStatus.value_or(0) != 0)
    caveats.push_back(
        fmt::format("The program ended with status {}.", run_.exitStatus.value_or(0)));

  if (!run_.onlyKernels.empty())
    caveats.push_back(fmt::format("Only these kernels were traced: {}.", run_.onlyKernels));
  if (!hasCode())
    caveats.emplace_back("An older mppasim recorded no loops, and no computing by line.");

  std::uint64_t faults = 0;
  std::uint64_t kept = 0;
  for (const Kernel& kernel : kernels_) {
    faults += kernel.counters.pageFaults;
    kept += kernel.faultsKept;
  }
  if (kept < faults)
    caveats.push_back(fmt::format("The trace holds {} of {} {} individually (the budget is {} "
                                  "a kernel). All totals are exact.",
                                  kept, faults, config::memoryWords(run_.device).faults,
                                  run_.faultBudget));
  if (run_.pooledLaunches != 0)
    caveats.push_back(fmt::format("To keep the file small, the lines, units and PEs of {} launches "
                                  "are summed by kernel. All totals are exact.",
                                  run_.pooledLaunches));
  return caveats;
}

std::vector<PeTotal> TraceFile::pes(const Kernel& kernel) const {
  std::vector<PeTotal> pes;
  Query row(database_,
            "SELECT unit, pe, sum(weight * page_faults), sum(weight * write_backs), "
            "sum(weight * prefetches), sum(weight * profile_pe.stall_cycles) "
            "FROM profile_use JOIN profile_pe USING (profile) WHERE kernel = ? GROUP BY unit, pe",
            kernel.id);
  for (PeTotal total; row.next(total.unit, total.pe); pes.push_back(total))
    total.cost = readCost<PeCost>(row);
  return pes;
}

std::vector<UnitTotal> TraceFile::units(const Kernel& kernel) const {
  std::vector<UnitTotal> units;
  Query row(database_,
            "SELECT unit, sum(weight * cycles), sum(weight * computing_cycles) "
            "FROM profile_use JOIN profile_unit USING (profile) WHERE kernel = ? GROUP BY unit",
            kernel.id);
  for (UnitTotal total; row.next(total.unit, total.cycles, total.computing);)
    units.push_back(total);
  return units;
}

void TraceFile::forEachLaunch(const Visitor<Launch>& visit) const {
  const auto costOf = [&](Id profile) {
    LineCost cost;
    Query line(database_, "SELECT * FROM profile_line WHERE profile = ?", profile);
    for (Id key = 0; line.next(key, key, key, key);)
      cost += readCost<LineCost>(line);
    return cost;
  };

  static const std::string sql = fmt::format(
      "SELECT pooled, launch.id, command, launch.kernel, profile, board, engine, fallback_reason, "
      "dimensions, offset_x, offset_y, offset_z, global_x, global_y, global_z, local_x, local_y, "
      "local_z, units_used, start_ns, end_ns, launch.stalled_ns, pe_cycles, registers_needed{} "
      "FROM launch JOIN profile ON profile.id = launch.profile ORDER BY command, launch.id",
      counterColumns());
  Query row(database_, sql.c_str());
  Launch launch;
  results::LaunchRecord& record = launch.record;
  Id id = 0;
  Id command = 0;
  Id kernelId = 0;
  Id profile = 0;
  std::string engine;
  for (bool isPooled = false; row.next(isPooled, id, command, kernelId, profile, record.board,
                                       engine, record.fallbackReason, record.range.dimensions);) {
    row.read(record.range.offset, record.range.global, record.range.local, record.unitsUsed,
             record.timing.interval.start, record.timing.interval.end, record.timing.stalled,
             record.peCycles, record.registersNeeded);
    readCounters(row, record.counters);
    if (model::volume(record.range.local) == 0)
      missing("the group size of launch", id);
    record.sequence = command % idsPerProcess;
    record.kernel = kernel(kernelId).name;
    record.engine = valueNamed<config::Engine>(engine).value_or(config::Engine::Fibers);
    launch.cost = isPooled ? std::nullopt : std::optional(costOf(profile));
    visit(launch);
  }
}

void TraceFile::forEachCommand(const Visitor<Command>& visit) const {
  Query row(
      database_,
      "SELECT command.id, queue, in_order, type, queued_ns, command.start_ns, "
      "command.end_ns, kernel, units_offered, units_used "
      "FROM command JOIN queue ON queue.id = command.queue "
      "LEFT JOIN launch ON launch.command = command.id AND parent IS NULL ORDER BY command.id");
  for (Command command; row.next(command.id, command.queue, command.isInOrder, command.type,
                                 command.queued, command.interval.start, command.interval.end,
                                 command.kernel, command.unitsOffered, command.unitsUsed);
       command = {}) {
    Query routes(database_,
                 "SELECT route = 'to_host' FROM transfer "
                 "WHERE command = ? AND NOT migrates AND route != 'in_ddr'",
                 command.id);
    for (bool isToHost = false; routes.next(isToHost);)
      command.link = isToHost ? model::Direction::ToHost : model::Direction::ToDevice;
    Query waits(database_, "SELECT waits_for FROM dependency WHERE command = ?", command.id);
    for (Id other = 0; waits.next(other);)
      command.waitsFor.push_back(other);
    Query uses(database_,
               "SELECT allocation, origin, size, writes FROM memory_use WHERE command = ?",
               command.id);
    for (MemoryUse use; uses.next(use.allocation, use.origin, use.size, use.writes);)
      command.uses.push_back(use);
    visit(command);
  }
}

} // namespace mppasim::trace
