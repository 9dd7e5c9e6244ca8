#include "device_sim/trace/record/recorder.h"

#include "device_sim/trace/file/trace_format.h"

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

} // namespace

Recorder::Recorder(const config::Settings& settings) : settings_(settings) {}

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
    if (!settings_.runFolder.empty())
      std::ofstream(settings_.runFolder / traceFailedName, std::ios::app);
  }
}

void Recorder::begin(const Database& database) {
  if (!std::exchange(isWriting_, true))
    database.begin();
}

void Recorder::commit(const Database& database) {
  if (std::exchange(isWriting_, false))
    database.commit();
}

std::unique_ptr<LaunchProfiler> Recorder::watch(const TracedProgram& program,
                                                std::string_view kernel) {
  const std::scoped_lock lock(mutex_);
  // Other processes must not wait while a kernel runs.
  attempt([&](const Database& database) { commit(database); });
  if (hasStopped_)
    return nullptr;
  const auto known = program.kernels.find(kernel);
  std::unique_ptr<LaunchProfiler> profiler =
      spareProfiler_ ? std::move(spareProfiler_)
                     : std::make_unique<LaunchProfiler>(settings_.device);
  profiler->sample().reset(known == program.kernels.end()
                               ? faultBudget_
                               : known->second.faultsLeft.value_or(faultBudget_));
  return profiler;
}

void Recorder::record(TracedProgram& program, const FinishedLaunch& launch,
                      std::unique_ptr<LaunchProfiler> profiler) {
  const std::scoped_lock lock(mutex_);
  attempt([&](const Database& database) {
    begin(database);
    writeLaunch(database, {device_, process_}, program, launch, *profiler);
    if (launch.parent != 0)
      commit(database);
  });
  spareProfiler_ = std::move(profiler);
}

void Recorder::record(const results::TransferRecord& transfer) {
  const std::scoped_lock lock(mutex_);
  transfers_.push_back(transfer);
}

void Recorder::record(TracedQueue& queue, const CommandRecord& command) {
  const std::scoped_lock lock(mutex_);
  attempt([&](const Database& database) {
    begin(database);
    if (queue.id == 0)
      queue.id = database.number("INSERT INTO queue VALUES (NULL, ?, ?, ?) RETURNING id", process_,
                                 queue.board, queue.isInOrder);
    const Id id = idInProcess(process_, command.sequence);
    // Out of order, a command may run after a barrier that was enqueued later.
    const Id follows = queue.latestBarrier < id ? queue.latestBarrier : 0;
    if (queue.isInOrder || command.isBarrier)
      queue.latestBarrier = id;
    database.run("INSERT INTO command VALUES (?, ?, ?, ?, nullif(?, 0), ?, ?, ?)", id, queue.id,
                 command.type, command.status, follows, command.queued, command.interval.start,
                 command.interval.end);
    for (const std::uint64_t other : command.waitsFor)
      database.run("INSERT OR IGNORE INTO dependency VALUES (?, ?)", id,
                   idInProcess(process_, other));
    for (const MemoryUse& use : command.uses)
      addMemoryUse(database, id, use);
    for (std::size_t step = 0; const results::TransferRecord& transfer : transfers_)
      database.run("INSERT INTO transfer VALUES (?, ?, ?, ?, ?, ?, ?, ?)", id, step++,
                   transfer.board, nameOf(transfer.route), transfer.isMigration, transfer.bytes,
                   transfer.interval.start, transfer.interval.end);
    commit(database);
  });
  transfers_.clear();
}

void Recorder::record(const results::Finding& finding) {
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
