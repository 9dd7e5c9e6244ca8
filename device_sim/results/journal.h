// The temporary file in which a run's launches and findings collect.
#pragma once

#include "device_sim/results/finding.h"
#include "device_sim/results/run_log.h"
#include "device_sim/support/descriptor.h"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

namespace mppasim::results {

/// $TMPDIR as an absolute path if it is a folder, else /tmp.
std::filesystem::path temporaryFolder();

/// Each record is one `write` to the end of the file, or goes into a mapped stretch that was added
/// in that way. So all the processes of a run can share a journal, and a crash loses nothing.
/// Failures throw std::system_error.
class Journal {
public:
  /// Opens the journal in a launcher's folder, or starts it.
  static Journal inFolder(const std::filesystem::path& runFolder);
  /// A journal without a name, for one process.
  static Journal temporary();

  void append(const LaunchRecord& launch);
  void append(const Finding& finding) const;
  void append(const model::Activity& transfers) const;

  [[nodiscard]] const Descriptor& file() const { return file_; }

private:
  explicit Journal(const Descriptor& opened, const char* name);

  /// Gives false if the file can't be mapped.
  bool reserveStretch();

  Descriptor file_;
  /// A system call takes as long as a tiny launch, so a process with many reserves room for them.
  std::uint64_t launches_ = 0;
  std::shared_ptr<void> stretch_;
  std::span<char> room_; ///< What is left of the stretch. It reads as one record of padding.
  std::uint64_t writer_; ///< Tells processes apart, since each counts its launches from the start.
};

} // namespace mppasim::results
