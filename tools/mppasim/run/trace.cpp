#include "device_sim/support/files.h"
#include "device_sim/trace/file/trace_format.h"
#include "tools/mppasim/launch/launcher.h"
#include "tools/mppasim/subcommands.h"

#include <fmt/ranges.h>

#include <csignal>

namespace mppasim::tools {
namespace {

namespace fs = std::filesystem;

/// While it lives, a limit on file sizes makes a write fail instead of ending the process.
class SoftFileLimit {
public:
  SoftFileLimit() : before_(std::signal(SIGXFSZ, SIG_IGN)) {}
  ~SoftFileLimit() { std::signal(SIGXFSZ, before_); }
  SoftFileLimit(const SoftFileLimit&) = delete;
  SoftFileLimit& operator=(const SoftFileLimit&) = delete;

private:
  void (*before_)(int);
};

void startFile(const fs::path& file, const config::Device& device,
               std::span<const std::string> command, std::uint64_t faultBudget) {
  const SoftFileLimit limit;
  trace::discardTrace(file);
  try {
    trace::startTrace(file, device, fmt::to_string(fmt::join(command, " ")), {faultBudget});
  } catch (const trace::TraceError&) {
    std::error_code ignored;
    fs::remove(file, ignored);
    throw;
  }
}

/// Notes how the command ended. Throws TraceError if the trace lacks something.
void finishFile(const fs::path& file, const Launcher& launcher, const Ending& ending) {
  const SoftFileLimit limit;
  const results::JournalReader& run = launcher.record();
  const bool hasFailed = run.traceLoss().has_value();
  const std::uint64_t lost = run.traceLoss().value_or(results::TraceLoss()).launches;
  const std::string loss = fmt::format("the trace '{}' is incomplete: it lacks {} of {} launches",
                                       file.string(), lost, run.launchCount());
  const trace::Database database = trace::openTrace(file, trace::Database::Mode::Write);
  try {
    trace::sealTrace(database);
    database.run("UPDATE run SET exit_status = ?, signal = ?, lost_launches = ?", ending.status,
                 ending.signal, lost);
  } catch (const trace::TraceError& error) {
    throw trace::TraceError(hasFailed ? fmt::format("{}\nmppasim: {}", error.what(), loss)
                                      : error.what());
  }
  if (hasFailed)
    throw trace::TraceError(loss);
}

} // namespace

Ending traceMain(CommandLine& line) {
  config::Flags flags;
  fs::path file;
  std::string faultBudget;
  std::vector<std::string> kernels;
  std::vector<std::string> command;
  line.option("-o,--output", "FILE", &file, "The trace to write; it replaces an older trace",
              CommandLine::Need::Required);
  line.option("--fault-budget", "N", &faultBudget,
              fmt::format("How many faults of each kernel are kept singly; {} by default",
                          config::Settings{}.faultBudget));
  line.option("--kernel", "NAME", &kernels, "Trace only this kernel; may be repeated");
  line.settings(&flags);
  line.program(&command);
  line.parse();
  if (file.empty())
    throw std::runtime_error("--output needs the name of a file");
  refuseStandardOutput(file, "--output");

  selectKernels(kernels);
  Launcher launcher(flags);
  requireDistinctFiles({file, launcher.settings().json});
  startFile(file, launcher.settings().device, command,
            faultBudget.empty() ? launcher.settings().faultBudget
                                : config::faultBudgetBounds.parse(faultBudget, "--fault-budget"));
  exportVariable("MPPASIM_TRACE", fs::absolute(file));
  try {
    launcher.run(command);
  } catch (const StartError&) {
    trace::discardTrace(file);
    throw;
  }

  Ending ending = launcher.report();
  try {
    finishFile(file, launcher, ending);
    fmt::print(stderr, "mppasim: wrote the trace; `mppasim report {}` explains it\n",
               file.string());
  } catch (const trace::TraceError& error) {
    fmt::print(stderr, "mppasim: {}\n", error.what());
    if (ending.status == 0)
      ending.status = failureStatus;
  }
  return ending;
}

} // namespace mppasim::tools
