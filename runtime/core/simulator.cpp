#include "runtime/core/simulator.h"

#include "runtime/compiler/binary/cache_file.h"

namespace mppasim::core {
namespace {

codegen::CodeCache codeCacheIn(const std::filesystem::path& folder) {
  return [folder](std::span<const std::string_view> key, const std::function<std::string()>& make) {
    const compiler::CacheFile file(folder, key);
    if (std::vector<std::string> fields = file.load(); fields.size() == 1)
      return std::move(fields.front());
    std::string object = make();
    if (!object.empty())
      file.store(std::array<std::string_view, 1>{object});
    return object;
  };
}

} // namespace

Simulator::Simulator(const config::Settings& settings)
    : settings(settings), compiler(settings), codeCache(codeCacheIn(settings.cache)),
      executor(settings, codeCache), observers(settings.check),
      scheduler(settings, observers, executor.workers()) {}

} // namespace mppasim::core
