#include "device_sim/results/observers.h"

#include <fstream>

namespace mppasim::results {
namespace {

bool isBeingDebugged() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;)
    if (word == "TracerPid:")
      return status >> word && word != "0";
  return false;
}

} // namespace

bool Observers::report(Finding finding) {
  if (isChecking_ && finding.cause.empty())
    finding.cause = nameOf(finding.kind);
  if (suppressions_.match(finding))
    finding.severity = Severity::Suppressed;
  const std::scoped_lock lock(mutex_);
  const bool isNew = seen_.add(finding).second;
  notify(&Observer::found, finding, !isNew);
  return isNew && finding.severity == Severity::Error && breaks_ && isBeingDebugged();
}

void Observers::reportOnHost(Finding finding) {
  // Unlike a raised signal, this gets through on threads that block them.
  if (report(std::move(finding)))
    __builtin_debugtrap();
}

} // namespace mppasim::results
