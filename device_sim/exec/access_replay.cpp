#include "device_sim/exec/access_replay.h"

namespace mppasim::exec {

using model::Page;
using model::PeVector;
using model::vectorOf;

AccessReplay::AccessReplay(const LaunchPlan& plan, model::UnitClock& clock, model::Probes& probes,
                           WaveLines* lines)
    : clock_(clock), plan_(plan), probes_(probes), lines_(lines),
      lineShift_(std::countr_zero(plan.device.pageSize)), sites_(plan.kernel.sites.size()) {
  for (auto logged = sites_.begin(); const abi::Site& site : plan.kernel.sites) {
    if (site.isLogged) {
      const bool isLocal = site.space == abi::Space::Local;
      const bool isCached = plan.isCached(site.space, site.kind == abi::SiteKind::Store);
      *logged = {isCached ? clock.fareOfMiss(isLocal) : clock.fareOf(directAccessAt(site), isLocal),
                 static_cast<std::uint32_t>(site.value.size()), isCached};
    }
    ++logged;
  }
}

inline void AccessReplay::replayLoad(const abi::TimedAccess& load, const LoggedSite& site) {
  const auto first = static_cast<Page>(load.pagedAt >> lineShift_);
  const Bytes start = Bytes{first} << lineShift_;
  const auto lead = static_cast<std::uint32_t>(load.pagedAt - start);
  const std::uint32_t lineSize = 1U << lineShift_;
  if (lead + load.spread + site.size <= lineSize) {
    if (const abi::LaneMask missing = lines_->load(load.lanes, first))
      clock_.pay(missing, site.fare, start);
    return;
  }

  // A lane whose value reaches into further lines loads one after the other.
  const std::uint32_t lastByte = lead + load.spread + site.size - 1;
  const PeVector firstBytes = vectorOf(load.offsets) + lead;
  const PeVector lastBytes = firstBytes + (site.size - 1);
  PeVector starts = firstBytes & -lineSize;
  for (abi::LaneMask lanes = load.lanes;;) {
    abi::LaneMask missing = 0;
    if (load.spread == abi::TimedAccess::scattered) {
      missing = lines_->loadEach(lanes, model::wordsOf((starts >> lineShift_) + first));
    } else {
      for (std::uint32_t offset = 0; offset <= lastByte; offset += lineSize)
        missing |=
            lines_->load(lanes & model::maskOf(starts == offset), first + (offset >> lineShift_));
    }
    if (missing != 0)
      clock_.pay(missing, site.fare, start, starts, lastByte);
    starts += lineSize;
    lanes &= model::maskOf(starts <= lastBytes);
    if (lanes == 0) [[likely]]
      return;
    if (probes_)
      clock_.close();
  }
}

void AccessReplay::replay(const Wave& wave) {
  const std::span entries(entries_.data(), std::exchange(log_.next, entries_.data()));
  // Probes are told of the wave and the group, which the log doesn't have. So they get each access
  // as it is made.
  log_.end = entries_.data() + (probes_ ? 1 : entries_.size());

  host::withBestVectors([&] {
    clock_.open();
    for (const abi::TimedAccess& access : entries) {
      clock_.compute(vectorOf(access.cycles));
      if (access.lanes == 0) {
        if (lines_ != nullptr)
          lines_->dropLocalLines();
        clock_.endPhase();
        continue;
      }
      if (probes_) [[unlikely]] {
        wave.attribute(probes_, access.site, access.region);
        clock_.close(); // They may read the time.
      }
      if (const LoggedSite& site = sites_[access.site]; site.isCached) {
        replayLoad(access, site);
      } else {
        tellBypass(probes_, plan_.kernel.sites[access.site], {0, access.lanes}, site.fare);
        clock_.pay(access.lanes, site.fare, access.pagedAt, vectorOf(access.offsets),
                   access.spread);
      }
    }
    clock_.close();
  });
}

} // namespace mppasim::exec
