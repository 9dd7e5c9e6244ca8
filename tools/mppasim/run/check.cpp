#include "device_sim/results/finding_formats.h"
#include "device_sim/results/suppressions.h"
#include "device_sim/support/files.h"
#include "tools/mppasim/launch/launcher.h"
#include "tools/mppasim/launch/run_totals.h"
#include "tools/mppasim/subcommands.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>

namespace mppasim::tools {
namespace {

constexpr int defectStatus = 1;

/// The diagnostics may be far up among the program's own output, and came before their counts, so
/// this lists them again. Then it says how far the check reached.
std::string verdictOn(const Launcher& launcher) {
  const results::JournalReader& run = launcher.record();
  std::vector<results::Finding> findings = run.findings();
  for (results::Finding& finding : findings)
    finding = run.programs().shown(finding);
  std::string text = results::findingList(findings);
  if (const auto suppressed = std::ranges::count(run.asides(), results::Severity::Suppressed,
                                                 &results::Finding::severity))
    text += fmt::format("mppasim: {} suppressed\n", suppressed);
  std::uint64_t launches = 0;
  std::uint64_t kernels = 0;
  for (const KernelTotals& kernel : totalsOf(run).kernels) {
    if (launcher.settings().selects(kernel.name)) {
      launches += kernel.launches;
      ++kernels;
    }
  }
  if (run.launchCount() != 0)
    text += fmt::format("mppasim: checked {} of {}\n", counted(launches, "launch", "launches"),
                        counted(kernels, "kernel", "kernels"));
  const std::vector<std::string> gaps = gapsIn(run, launcher.invocation());
  if (!gaps.empty())
    text += fmt::format("mppasim: the check is incomplete:\n  - {}\n", fmt::join(gaps, "\n  - "));
  else if (run.findings().empty())
    text += "mppasim: no defects found\n";
  return text;
}

} // namespace

Ending checkMain(CommandLine& line) {
  config::Flags flags;
  std::vector<std::string> command;
  std::vector<std::string> kernels;
  bool usesGdb = false;
  line.settings(&flags);
  for (const config::Option& option : config::allOptions())
    if (option.isForCheck)
      line.setting(&flags, option.flag);
  line.option("--kernel", "NAME", &kernels, "Check only this kernel; may be repeated");
  line.flag("--gdb", &usesGdb, "Run the program in gdb, and stop at each finding");
  line.program(&command);
  line.note("The exit status is 1 if there is a finding and the program's own is 0.");
  line.parse();

  if (usesGdb) {
    flags["--break"].emplace_back("1");
    command.insert(command.begin(), {"gdb", "--quiet", "-ex", "run", "--args"});
  }
  exportVariable("MPPASIM_CHECK", "1");
  selectKernels(kernels);
  Launcher launcher(flags);
  requireDistinctFiles({launcher.settings().json, launcher.settings().check.sarif,
                        launcher.settings().check.suppressions});
  const results::Suppressions readBeforeTheRun(launcher.settings().check.suppressions);
  launcher.run(command);

  Ending ending = launcher.report();
  std::fputs(verdictOn(launcher).c_str(), stderr);
  if (ending.status == 0 && ending.signal == 0 && !launcher.record().findings().empty())
    ending.status = defectStatus;
  return ending;
}

} // namespace mppasim::tools
