// The one channel from a run's processes to its launcher: a file of records.
#pragma once

#include "device_sim/results/finding.h"
#include "device_sim/results/program_name.h"
#include "device_sim/results/records.h"
#include "device_sim/results/trouble.h"
#include "device_sim/results/tuning.h"
#include "device_sim/support/descriptor.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <sstream>
#include <variant>

namespace mppasim::results {

/// An `Activity` is the sum of some transfers.
using Record =
    std::variant<LaunchRecord, model::Activity, Finding, Tuning, TraceLoss, Trouble, ProgramName>;

/// $TMPDIR as an absolute path if it is a folder, else /tmp.
std::filesystem::path temporaryFolder();

/// All the processes of a run map the file, and reserve room for a record with an atomic operation.
/// So a record needs no system call, which would take as long as a tiny launch, and survives a
/// crash. An object is for one thread at a time. Failures throw std::system_error.
class Journal {
public:
  /// Makes the file, or else one without a name.
  static Journal create(const std::filesystem::path& runFolder = {});
  /// Opens the one that the launcher has made.
  static Journal open(const std::filesystem::path& runFolder);

  /// If this fails, the journal remembers that it lacks something. That takes no room on the disk.
  void append(const Record& record);

  /// Says that this process has reached its exit, and so left no launch unrecorded.
  void finishProcess() const;

  /// The records, still encoded. They live as long as the list does.
  struct Contents {
    struct Entry {
      std::uint64_t process; ///< Who wrote it.
      std::string_view bytes;
    };
    std::vector<Entry> entries;
    bool complete = true; ///< False if a record was lost, or its writer was killed halfway.
    bool hasUnfinishedProcess = false;
    std::shared_ptr<const char> mapping;

    static Record decode(const Entry& entry);
  };
  [[nodiscard]] Contents contents() const;

private:
  struct Header;

  Journal(const Descriptor& opened, const char* name, bool isNew);
  [[nodiscard]] std::shared_ptr<char> map(std::uint64_t offset, std::uint64_t size) const;
  [[nodiscard]] Header& header() const;
  void moveWindow(std::uint64_t offset, std::uint64_t size);

  Descriptor file_;
  std::shared_ptr<char> header_;
  std::uint64_t process_ = 0;
  std::ostringstream encoded_;
  // The part of the file that is mapped for writing.
  std::shared_ptr<char> window_;
  std::uint64_t windowStart_ = 0;
  std::uint64_t windowEnd_ = 0;
};

} // namespace mppasim::results
