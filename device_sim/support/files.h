// Reads and writes whole files. Failures throw std::system_error, whose message names the file.
#pragma once

#include "device_sim/support/descriptor.h"

#include <filesystem>
#include <vector>

namespace mppasim {

/// `name` starts the messages of failures; by default it is the path.
Descriptor openToRead(const std::filesystem::path& path, const std::string& name = {});
/// Empties the file if it exists. "-" is standard output.
Descriptor createFile(const std::filesystem::path& path);
/// For an output that must be a real file or folder. Throws std::runtime_error for "-".
void refuseStandardOutput(const std::filesystem::path& path, std::string_view option);

/// Writes to a draft beside the target and renames it on `commit`, so that nobody sees half a file
/// and a failure leaves an older one as it was. A device or a pipe is written directly.
class AtomicFile {
public:
  static constexpr std::string_view draftExtension = ".mppa-partial";

  /// `name` starts the messages of failures.
  AtomicFile(const std::filesystem::path& target, const std::string& name);
  ~AtomicFile();

  [[nodiscard]] const Descriptor& file() const { return file_; }
  /// Empty if the target is written directly.
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }
  void commit() const;

private:
  Descriptor openDraft(const std::string& name);

  std::filesystem::path target_;
  std::filesystem::path draft_;
  Descriptor file_;
};

/// Writes `bytes` through an AtomicFile.
void replaceFile(const std::filesystem::path& path, std::string_view bytes);

/// Throws std::runtime_error if two of the paths that aren't empty name one file, so that writing
/// one would destroy the other.
void requireDistinctFiles(std::vector<std::filesystem::path> paths);

} // namespace mppasim
