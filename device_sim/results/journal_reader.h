// Reads a run's results back, in order and with repeats merged.
#pragma once

#include "device_sim/results/journal.h"

#include <optional>

namespace mppasim::results {

/// What a journal holds at one moment.
class JournalReader {
public:
  /// Throws std::system_error.
  explicit JournalReader(const Journal& journal);
  JournalReader(const JournalReader&) = delete;
  JournalReader& operator=(const JournalReader&) = delete;

  /// Each process's launches come in the order of enqueueing. Processes interleave as they ran.
  void forEachLaunch(const std::function<void(const LaunchRecord&)>& visit) const;
  [[nodiscard]] std::size_t launchCount() const { return launches_.size(); }
  /// The errors, with their repeats merged.
  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
  /// Likewise the notes and what was suppressed.
  [[nodiscard]] const std::vector<Finding>& asides() const { return asides_; }
  /// By digest.
  [[nodiscard]] const ProgramNames& programs() const { return programs_; }
  /// Of those with one kernel and range, the one whose launch took longest.
  [[nodiscard]] const std::vector<Tuning>& tunings() const { return tunings_; }
  /// Without repeats, and without those that were withdrawn.
  [[nodiscard]] const std::vector<Trouble>& troubles() const { return troubles_; }
  /// Of all launches and transfers. Processes count as having run one after the other.
  [[nodiscard]] const model::Activity& activity() const { return activity_; }
  /// Empty unless a process had to stop tracing.
  [[nodiscard]] std::optional<TraceLoss> traceLoss() const { return traceLoss_; }
  /// False if the journal itself lacks a record.
  [[nodiscard]] bool complete() const { return contents_.complete; }
  /// Whether another process has opened the journal and not reached its exit.
  [[nodiscard]] bool hasUnfinishedProcess() const { return contents_.hasUnfinishedProcess; }

private:
  Journal::Contents contents_;
  std::vector<const Journal::Contents::Entry*> launches_; ///< There may be millions.
  std::vector<Finding> findings_;
  std::vector<Finding> asides_;
  std::vector<Tuning> tunings_;
  std::vector<Trouble> troubles_;
  ProgramNames programs_;
  model::Activity activity_;
  std::optional<TraceLoss> traceLoss_;
};

} // namespace mppasim::results
