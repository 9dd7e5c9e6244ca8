#include "runtime/core/source_folder.h"

#include "device_sim/results/program_name.h"
#include "device_sim/support/files.h"
#include "device_sim/support/hash.h"
#include "runtime/core/error.h"

namespace mppasim::core {

namespace fs = std::filesystem;

std::string sourceToBuild(const fs::path& folder, const std::string& source) try {
  if (folder.empty())
    return source;
  const fs::path file = folder / results::fileNameOf(results::labelOf(source));
  const std::string original = results::stableSource(source);
  if (!fs::exists(file))
    replaceFile(file, original);
  std::string text = openToRead(file).read();
  if (text != original)
    printNoteOnce(fmt::format("building the edited {}", file.string()));
  return text;
} catch (const std::system_error& error) {
  throw Refusal(CL_OUT_OF_RESOURCES, "--sources: {}", error.what());
}

std::string stampOfSources(const fs::path& folder) {
  if (folder.empty())
    return {};
  std::error_code ignored;
  const auto stampOf = [&](const fs::path& path) {
    const auto changed = fs::last_write_time(path, ignored).time_since_epoch().count();
    return hashOf(fmt::format("{} {}", path.string(), changed));
  };
  std::uint64_t stamp = stampOf(folder);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
    stamp += stampOf(entry.path());
  return fmt::format("+{:016x}", stamp);
}

} // namespace mppasim::core
