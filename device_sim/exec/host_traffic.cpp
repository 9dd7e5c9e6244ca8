#include "device_sim/exec/host_traffic.h"

#include <algorithm>

namespace mppasim::exec {

HostTrafficCounter::HostTrafficCounter(const LaunchPlan& plan)
    : plan_(plan), fetched_(plan.pageCount), written_(plan.pageCount) {}

bool HostTrafficCounter::concerns(const LaunchPlan& plan) {
  return std::ranges::any_of(plan.buffers, &abi::BufferArgument::isInHostMemory);
}

void HostTrafficCounter::cross(const model::Cause& cause, model::Page page, Pages& crossed,
                               std::atomic<Bytes>& bytes) const {
  if (plan_.buffers[cause.region].isInHostMemory && !crossed[page] && !crossed[page].exchange(true))
    bytes += plan_.device.pageSize;
}

void HostTrafficCounter::bypass(const model::Cause& cause, model::PeSet pes, model::Bypass kind,
                                Bytes each, Cycles /*stall*/) {
  if (!plan_.buffers[cause.region].isInHostMemory)
    return;
  const bool onlyReads =
      kind == model::Bypass::Load || plan_.kernel.sites[cause.site].kind == abi::SiteKind::CopyIn;
  if (kind == model::Bypass::Atomic || onlyReads)
    toDevice_ += each * pes.size();
  if (!onlyReads)
    toHost_ += each * pes.size();
}

} // namespace mppasim::exec
