#include "tools/mppasim/launch/run_totals.h"

#include <algorithm>
#include <map>

namespace mppasim::tools {

void KernelTotals::add(const results::LaunchRecord& launch) {
  Tally::add(launch);
  fewestUnits = std::min(fewestUnits, launch.unitsUsed);
  mostUnits = std::max(mostUnits, launch.unitsUsed);
  registersNeeded = std::max(registersNeeded, launch.registersNeeded);
  engines.insert(launch.engine);
  if (!launch.fallbackReason.empty())
    fallbackReasons.insert(launch.fallbackReason);
}

RunTotals totalsOf(const results::JournalReader& run) {
  RunTotals totals;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  std::map<std::string, unsigned> kernelsOfName;
  std::map<const results::ProgramName*, std::string> tags; // Each is a hash of all the options.
  run.forEachLaunch([&](const results::LaunchRecord& launch) {
    const results::ProgramName* program = run.programs().find(launch.program);
    std::string& tag = tags[program];
    if (program != nullptr && tag.empty())
      tag = program->tag();
    const auto [place, isNew] = places.try_emplace({launch.kernel, tag}, totals.kernels.size());
    if (isNew) {
      totals.kernels.emplace_back(launch.kernel, tag);
      ++kernelsOfName[launch.kernel];
    }
    totals.kernels[place->second].add(launch);
    totals.all.add(launch);
  });
  for (KernelTotals& kernel : totals.kernels)
    if (kernelsOfName[kernel.name] == 1)
      kernel.tag.clear();
  return totals;
}

} // namespace mppasim::tools
