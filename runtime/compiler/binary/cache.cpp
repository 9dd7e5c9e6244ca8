// An entry's fields are the log, the program binary, and each dependency's path and fingerprint.
#include "runtime/compiler/binary/cache.h"

namespace mppasim::compiler {

std::optional<Result> CacheSlot::load() const {
  const std::vector<std::string> fields = file_.load();
  if (fields.empty() || fields.size() % 2 != 0)
    return std::nullopt;
  for (std::size_t i = 2; i < fields.size(); i += 2)
    if (fingerprint(fields[i]) != fields[i + 1])
      return std::nullopt;
  Result result = loadBinary(std::as_bytes(std::span(fields[1])));
  if (result.status != Status::Success)
    return std::nullopt;
  result.log = fields[0];
  for (std::size_t i = 2; i < fields.size(); i += 2)
    result.pathsTried.push_back(fields[i]);
  return result;
}

void CacheSlot::store(const Result& result, const Dependencies& dependencies) const {
  if (file_.isOff() || result.status != Status::Success || dependencies.usesClock)
    return;
  const std::vector<std::byte> binary = saveBinary(*result.module);
  std::vector<std::string_view> fields{
      result.log, {reinterpret_cast<const char*>(binary.data()), binary.size()}};
  for (const auto& [path, state] : dependencies.paths)
    fields.insert(fields.end(), {path, state});
  file_.store(fields);
}

} // namespace mppasim::compiler
