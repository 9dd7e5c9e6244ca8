// The on-disk cache. It never fails: whatever goes wrong is a miss.
#pragma once

#include "device_sim/config/device.h"

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace mppasim::compiler {

/// A hash of the request and of the builds of mppasim and LLVM, in hexadecimal.
std::string fingerprintOfRequest(std::span<const std::string_view> request);

/// One request's place in the cache. Any number of threads and processes may share the folder.
class CacheFile {
public:
  static constexpr Bytes defaultCapacity = Bytes{256} << 20;

  /// `request` is all that the entry depends on, except for the builds of mppasim and LLVM. With an
  /// empty `folder`, nothing is kept.
  CacheFile(const std::filesystem::path& folder, std::span<const std::string_view> request,
            Bytes capacity = defaultCapacity);

  [[nodiscard]] bool isOff() const { return file_.empty(); }
  /// The stored fields, or none unless the entry is whole.
  [[nodiscard]] std::vector<std::string> load() const;
  /// Drops the entries used longest ago to make room.
  void store(std::span<const std::string_view> fields) const;

private:
  std::filesystem::path file_;
  Bytes shardCapacity_;
};

} // namespace mppasim::compiler
