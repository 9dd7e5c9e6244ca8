#include "device_sim/trace/record/recorder.h"

#include "device_sim/codegen/jit.h"
#include "device_sim/replay/what_if.h"
#include "device_sim/trace/file/trace_format.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <utility>

#include <unistd.h>

namespace mppasim::trace {
namespace {

std::string ownCommandLine() {
  std::ifstream file("/proc/self/cmdline");
  std::string text(std::istreambuf_iterator<char>(file), {});
  if (text.ends_with('\0'))
    text.pop_back();
  std::ranges::replace(text, '\0', ' ');
  return text;
}

MemoryUse extentOf(const abi::BufferArgument& memory, const results::BoxUse& use) {
  return {memory.allocation, static_cast<Bytes>(use.place.start - memory.allocationData),
          extentOf(use.place, use.shape), use.access != results::Access::Read};
}

/// Only of a kernel's first launch, and of one that is much larger than those before: a program
/// often warms up with a small one, which says little about the real ones.
std::optional<replay::Snapshot> snapshotFor(const results::StartingLaunch& launch,
                                            TracedProgram::Kernel& kernel) try {
  constexpr std::uint64_t muchLarger = 4;
  const std::uint64_t items = model::volume(launch.input.range.global);
  if (items / muchLarger < kernel.whatIfItems)
    return std::nullopt;
  kernel.whatIfItems = items;
  return replay::allowsWhatIf(launch) ? std::optional<replay::Snapshot>(launch) : std::nullopt;
} catch (const std::bad_alloc&) {
  return std::nullopt;
}

} // namespace

/// Not before the first command, whose thread blocks the signal that a limit on file sizes raises.
void Recorder::open() {
  const std::string command = ownCommandLine();
  const Database& database = database_.emplace(
      startTrace(settings_.trace, settings_.device, command, {settings_.faultBudget}));
  database.begin();
  faultBudget_ = database.number("SELECT fault_budget FROM run");
  device_ = idOfDevice(database, settings_.device);
  process_ =
      database.number("INSERT INTO process VALUES (NULL, ?, ?) RETURNING id", getpid(), command);
  if (!settings_.kernels.empty())
    database.run("UPDATE run SET only_kernels = ?",
                 fmt::to_string(fmt::join(settings_.kernels, ", ")));
  database.commit();
}

void Recorder::attempt(auto action) {
  if (hasStopped_)
    return;
  try {
    if (!database_)
      open();
    action(*database_);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mppasim: %s; commands from now on are not traced\n", error.what());
    hasStopped_ = true;
    database_.reset();
    log_.append(results::TraceLoss{std::exchange(uncommittedLaunches_, 0)});
  }
}

void Recorder::begin(const Database& database) {
  if (!std::exchange(isWriting_, true))
    database.begin();
}

void Recorder::commit(const Database& database) {
  if (std::exchange(isWriting_, false))
    database.commit();
  uncommittedLaunches_ = 0;
}

TracedProgram& Recorder::programOf(const results::StartingLaunch& launch) {
  if (const auto known = programs_.find(launch.deviceIr); known != programs_.end())
    return known->second;
  std::erase_if(programs_, [](const auto& entry) { return entry.first.expired(); });
  TracedProgram& program = programs_[launch.deviceIr];
  program.name = launch.program;
  for (auto& [name, text] : launch.sourcesByName())
    program.texts.try_emplace(std::move(name), std::move(text));
  return program;
}

void Recorder::launchStarting(const results::StartingLaunch& launch) {
  const std::scoped_lock lock(mutex_);
  // Other processes must not wait while a kernel runs.
  attempt([&](const Database& database) { commit(database); });
  if (hasStopped_ || !settings_.selects(launch.kernel))
    return;
  std::unique_ptr<LaunchProfiler> profiler =
      spareProfiler_ ? std::move(spareProfiler_)
                     : std::make_unique<LaunchProfiler>(settings_.device);
  TracedProgram::Kernel& kernel = programOf(launch).kernels[launch.kernel];
  if (kernel.code.blocks.empty())
    kernel.code =
        codegen::profileKernel(*launch.deviceIr, launch.kernel, settings_.device,
                               launch.layout.isAsWritten ? abi::Checking::On : abi::Checking::Off);
  profiler->sample().reset(kernel.faultsLeft.value_or(faultBudget_));
  launch.input.probes.push_back(profiler.get());
  launches_[launch.number] = {launch.sequence, std::move(profiler), snapshotFor(launch, kernel)};
}

void Recorder::launchPerformed(const results::StartingLaunch& launch,
                               const results::LaunchResult& result) {
  std::unique_lock lock(mutex_);
  const auto found = launches_.find(launch.number);
  if (found == launches_.end())
    return;
  RunningLaunch& running = found->second;
  lock.unlock(); // Other fibers of this thread run during the experiments.
  const std::optional<replay::Snapshot> snapshot = std::exchange(running.snapshot, std::nullopt);
  if (!snapshot || !result.completed)
    return;
  replay::Evidence evidence{result.cost, std::vector<std::uint64_t>(result.cost.units.size())};
  for (std::size_t chunk = 0; chunk < result.cost.units.size(); ++chunk)
    for (const PeCost& pe : running.profiler->pesOf(chunk))
      evidence.faultsOfChunks[chunk] += pe.faults;
  for (const auto& [access, own] : running.profiler->accesses())
    evidence.hasCapacityFaults |= own.cost.capacityFaults + own.cost.prefetches != 0;
  running.whatIf = replay::runWhatIf(settings_, cache_, launch, *snapshot, evidence);
}

void Recorder::launchEnded(const results::EndedLaunch& ended) {
  const std::scoped_lock lock(mutex_);
  if (!settings_.selects(ended.launch.kernel))
    return;
  if (hasStopped_)
    return log_.append(results::TraceLoss{1});
  const results::StartingLaunch& launch = ended.launch;
  RunningLaunch running = std::move(launches_.extract(launch.number).mapped());
  ++uncommittedLaunches_;
  attempt([&](const Database& database) {
    begin(database);
    writeLaunch(database, {device_, process_}, programOf(launch),
                {ended.record, ended.cost, ended.bookings, launch.input.computeUnits, launch.number,
                 launch.parent, std::move(running.whatIf)},
                *running.profiler);
    if (launch.parent != 0)
      commit(database);
  });
  spareProfiler_ = std::move(running.profiler);
}

void Recorder::transferred(const results::TransferRecord& transfer) {
  const std::scoped_lock lock(mutex_);
  transfers_[transfer.sequence].push_back(transfer);
}

void Recorder::commandEnded(const results::EndedCommand& command) {
  const std::scoped_lock lock(mutex_);
  attempt([&](const Database& database) {
    begin(database);
    Queue& queue = queues_[command.position.queue];
    if (queue.id == 0)
      queue.id = database.number("INSERT INTO queue VALUES (NULL, ?, ?, ?) RETURNING id", process_,
                                 command.board, command.isInOrder);
    const Id id = idInProcess(process_, command.sequence);
    // Out of order, a command may run after a barrier that was enqueued later.
    const Id follows = queue.latestBarrier < id ? queue.latestBarrier : 0;
    if (command.isInOrder || command.type.effect == results::CommandType::Barrier)
      queue.latestBarrier = id;
    database.run("INSERT INTO command VALUES (?, ?, ?, ?, nullif(?, 0), ?, ?, ?)", id, queue.id,
                 command.type.name, command.status, follows, command.queued, command.interval.start,
                 command.interval.end);
    for (const results::EndedCommand::Awaited& other : command.waitsFor)
      database.run("INSERT OR IGNORE INTO dependency VALUES (?, ?)", id,
                   idInProcess(process_, other.sequence));
    for (const auto& [memory, use] : command.uses)
      if (use.shape.bytes() != 0)
        addMemoryUse(database, id, extentOf(memory, use));
    for (std::size_t step = 0;
         const results::TransferRecord& transfer : transfers_[command.sequence])
      database.run("INSERT INTO transfer VALUES (?, ?, ?, ?, ?, ?, ?, ?)", id, step++,
                   transfer.board, nameOf(transfer.route), transfer.isMigration, transfer.bytes,
                   transfer.interval.start, transfer.interval.end);
    commit(database);
  });
  std::erase_if(launches_,
                [&](const auto& failed) { return failed.second.command == command.sequence; });
  transfers_.erase(command.sequence);
}

void Recorder::found(const results::Finding& finding, bool isRepeat) {
  if (isRepeat || finding.severity != results::Severity::Error)
    return;
  const std::scoped_lock lock(mutex_);
  attempt([&](const Database& database) {
    database.run("INSERT OR IGNORE INTO finding VALUES (?, ?, ?, ?, ?)", nameOf(finding.kind),
                 finding.kernel, finding.file, finding.line, finding.message);
  });
}

void Recorder::finish() {
  // `exit` may come from a signal handler that interrupted the lock's holder.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || (!database_ && !settings_.runFolder.empty()))
    return;
  attempt([&](const Database& database) {
    commit(database);
    if (!settings_.runFolder.empty())
      return;
    database.run("UPDATE run SET signal = 0");
    sealTrace(database);
  });
  hasStopped_ = true;
  database_.reset();
}

} // namespace mppasim::trace
