// Runs the model over the accesses that lockstep code has logged with their times.
#pragma once

#include "device_sim/exec/wave_lines.h"
#include "device_sim/model/lane_clock.h"

namespace mppasim::exec {

inline model::DirectAccess directAccessAt(const abi::Site& site) {
  return {site.value.size(), site.pieces, site.kind == abi::SiteKind::Store};
}

/// For an access that passes the PEs' caches by.
inline void tellBypass(const model::Probes& probes, const abi::Site& site, model::PeSet pes,
                       const model::Fare& fare) {
  if (probes && !fare.isLocal) [[unlikely]]
    probes.tell(&model::UnitProbe::bypass, pes,
                site.kind == abi::SiteKind::Store ? model::Bypass::Store : model::Bypass::Load,
                site.value.size(), fare.stall);
}

/// Where most accesses of a site concern the model, a test and a callback for each would take
/// longer than the model does. So the code only logs them, and the ends of its phases too. Whenever
/// it calls the engine, this first brings the caches and the clock up to date.
class AccessReplay {
public:
  /// `lines` are the caches if the kernel `logsCachedLoads`, and else null.
  AccessReplay(const LaunchPlan& plan, model::UnitClock& clock, model::Probes& probes,
               WaveLines* lines);
  AccessReplay(const AccessReplay&) = delete;
  AccessReplay& operator=(const AccessReplay&) = delete;

  abi::TimedLog& log() { return log_; }
  void catchUp(const Wave& wave) {
    if (log_.next != entries_.data())
      replay(wave);
  }

private:
  struct LoggedSite {
    model::Fare fare; ///< Of a miss if it is cached.
    std::uint32_t size = 0;
    bool isCached = false;
  };

  void replay(const Wave& wave);
  [[gnu::always_inline]] inline void replayLoad(const abi::TimedAccess& load,
                                                const LoggedSite& site);

  model::LaneClock clock_;
  const LaunchPlan& plan_;
  model::Probes& probes_;
  WaveLines* lines_;
  unsigned lineShift_;
  std::vector<LoggedSite> sites_;
  std::array<abi::TimedAccess, 64> entries_; // NOLINT(*-member-init): read only once written
  abi::TimedLog log_{entries_.data(), entries_.data() + 1};
};

} // namespace mppasim::exec
