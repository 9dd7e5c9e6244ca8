// Writes the files of `--json` and `--sarif`.
#pragma once

#include "device_sim/config/settings.h"
#include "device_sim/results/coverage.h"
#include "device_sim/results/scoreboard.h"

#include <filesystem>
#include <span>

namespace mppasim::results {

/// What the JSON file is made from. Further members are JSON text, as in `"a":1,"b":2`.
struct RunContents {
  using LaunchVisitor = std::function<void(const LaunchRecord&, std::string_view moreMembers)>;

  model::Activity activity;
  std::function<void(const LaunchVisitor&)> forEachLaunch;
  std::span<const Finding> findings;
  std::span<const Finding> asides;
  std::string moreMembers;
};

/// In quotes. Bytes that aren't UTF-8 are replaced.
std::string jsonString(std::string_view text);

/// An object with those keys of a launch that can be summed, and `launches`.
std::string tallyJson(const Tally& tally);
/// An object with all keys of a launch. Those that can be summed are.
std::string commandJson(const config::Device& device, const CommandCost& cost);

/// These throw std::system_error.
void writeRunJson(const std::filesystem::path& path, const config::Device& device,
                  const RunContents& run);
/// Writes those of the two files that the settings ask for.
void writeRunFiles(const config::Settings& settings, const JournalReader& run,
                   const Invocation& invocation);

} // namespace mppasim::results
