#include "device_sim/results/coverage.h"

#include <fmt/format.h>

namespace mppasim::results {

std::vector<std::string> gapsIn(const JournalReader& run, const Invocation& invocation) {
  std::vector<std::string> gaps;
  if (!run.complete())
    gaps.emplace_back("records were lost, so launches and findings are missing");
  else if (run.launchCount() == 0)
    gaps.emplace_back("no kernel ran");
  if (!invocation.failure.empty())
    gaps.push_back(invocation.failure + ", so it may not have done all its work");
  else if (run.hasUnfinishedProcess())
    gaps.emplace_back("a process that used OpenCL crashed, skipped exit() or is still running");
  for (const Finding& note : run.asides())
    if (note.kind == FindingKind::Unchecked && note.severity == Severity::Note)
      gaps.push_back(note.kernel.empty()
                         ? note.message
                         : fmt::format("kernel '{}': {}", note.kernel, note.message));
  return gaps;
}

} // namespace mppasim::results
