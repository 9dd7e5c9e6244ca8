// The observer that prints findings and keeps the journal, for the summary and for `--json`.
#pragma once

#include "device_sim/config/settings.h"
#include "device_sim/results/journal.h"
#include "device_sim/results/observer.h"

#include <mutex>

namespace mppasim::results {

/// Its memory doesn't grow with the number of launches. A failure to record is reported, but never
/// disturbs the program. Thread-safe.
class RunLog final : public Observer {
public:
  explicit RunLog(const config::Settings& settings);

  /// Other observers reach the launcher through this too.
  void append(const Record& record);

  void built(const ProgramName& name) override;
  void launchEnded(const EndedLaunch& launch) override {
    if (journal_)
      append(launch.record);
  }
  void transferred(const TransferRecord& transfer) override {
    if (journal_)
      append(transfer.activity());
  }
  void found(const Finding& finding, bool isRepeat) override;
  /// Writes the JSON and SARIF files if there is no launcher to do so.
  void finish() override;

private:
  void diagnose(const Finding& finding);
  void stopRecording(const std::system_error& error);

  config::Settings settings_;
  std::mutex mutex_;
  std::optional<Journal> journal_;
  bool hasStopped_ = false;
  ProgramNames programs_;
  std::map<std::string, std::size_t> findingsOfCause_;
  std::vector<Finding> heldBack_; ///< Only if there is no launcher to list them.
};

} // namespace mppasim::results
