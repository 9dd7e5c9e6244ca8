// The results of builds in the on-disk cache.
#pragma once

#include "runtime/compiler/binary/cache_file.h"
#include "runtime/compiler/compiler.h"
#include "runtime/compiler/source_files.h"

#include <optional>

namespace mppasim::compiler {

class CacheSlot {
public:
  /// As for CacheFile, but `request` need not hold the files that the compiler reads.
  CacheSlot(const std::filesystem::path& folder, std::span<const std::string_view> request,
            Bytes capacity = CacheFile::defaultCapacity)
      : file_(folder, request, capacity) {}

  /// The stored result, if it is whole and its dependencies are as they were.
  [[nodiscard]] std::optional<Result> load() const;
  /// Keeps a successful result.
  void store(const Result& result, const Dependencies& dependencies) const;

private:
  CacheFile file_;
};

} // namespace mppasim::compiler
