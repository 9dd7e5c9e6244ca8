// Reads a run's launches and findings back, in order and with repeats merged.
#pragma once

#include "device_sim/results/journal.h"

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace mppasim::results {

/// Tells the first finding of a kind at a place from its repeats.
class SeenFindings {
public:
  /// Gives the number of the finding among the distinct ones, and whether it is the first like it.
  std::pair<std::size_t, bool> add(const Finding& finding);

private:
  std::map<std::string, std::size_t> numbers_;
};

/// What a journal holds at one moment.
class JournalReader {
public:
  /// Throws std::system_error.
  explicit JournalReader(const Journal& journal);
  ~JournalReader();
  JournalReader(const JournalReader&) = delete;
  JournalReader& operator=(const JournalReader&) = delete;

  /// Each process's launches come in the order of enqueueing. Processes interleave about as they
  /// ran.
  void forEachLaunch(const std::function<void(const LaunchRecord&)>& visit) const;
  /// The errors, with their repeats merged.
  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
  /// Likewise the notes and what was suppressed.
  [[nodiscard]] const std::vector<Finding>& asides() const { return asides_; }
  /// Of all launches and transfers. Processes count as having run one after the other.
  [[nodiscard]] const model::Activity& activity() const { return activity_; }
  /// False if reading stopped at a record that was cut short, or is from another version.
  [[nodiscard]] bool complete() const { return complete_; }

private:
  void index();

  std::string_view bytes_;            ///< The file, mapped.
  std::vector<std::size_t> launches_; ///< Offsets into `bytes_`.
  std::vector<Finding> findings_;
  std::vector<Finding> asides_;
  model::Activity activity_;
  bool complete_ = true;
};

} // namespace mppasim::results
