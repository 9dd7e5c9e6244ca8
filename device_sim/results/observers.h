// The observers that are attached to a run, and the way of findings to them.
#pragma once

#include "device_sim/config/settings.h"
#include "device_sim/results/observer.h"
#include "device_sim/results/suppressions.h"

#include <mutex>

namespace mppasim::results {

class Observers {
public:
  /// Throws config::SettingsError.
  explicit Observers(const config::CheckSettings& settings)
      : suppressions_(settings.isOn ? settings.suppressions : ""), isChecking_(settings.isOn),
        breaks_(settings.isOn && settings.breaks) {}

  /// Only before the run starts. Observers hear of each event in the order of attaching.
  template <typename Concrete>
  Concrete& attach(auto&&... arguments) {
    attach(*owned_.emplace_back(std::make_unique<Concrete>(arguments...)));
    return static_cast<Concrete&>(*all_.back());
  }

  /// For one that outlives these.
  void attach(Observer& observer) { all_.push_back(&observer); }

  /// As in `notify(&Observer::freed, allocation)`.
  void notify(auto event, const auto&... arguments) const {
    for (Observer* observer : all_)
      ((*observer).*event)(arguments...);
  }

  /// Gives whether to stop in the debugger now. Thread-safe.
  bool report(Finding finding);
  /// For a finding that no kernel's frame belongs to: stops right here if it should.
  void reportOnHost(Finding finding);

private:
  std::vector<Observer*> all_;
  std::vector<std::unique_ptr<Observer>> owned_;
  Suppressions suppressions_;
  bool isChecking_;
  bool breaks_;
  std::mutex mutex_;
  SeenFindings seen_;
};

} // namespace mppasim::results
