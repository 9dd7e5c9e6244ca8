#include "device_sim/replay/replay.h"

#include <algorithm>
#include <cstring>

namespace mppasim::replay {
namespace {

/// The checker follows the program's own memory.
config::Settings withoutChecks(config::Settings settings) {
  settings.check = {};
  return settings;
}

} // namespace

Replay::Replay(const config::Settings& settings, const Original& original)
    : original_(original), executor_(withoutChecks(settings), original.cache),
      program_(executor_.load(original.deviceIr)),
      sharedMemory_(original.launch.sharedMemory.begin(), original.launch.sharedMemory.end()),
      launch_{.range = original.launch.range,
              .arguments = original.launch.arguments,
              .sharedMemory = sharedMemory_,
              .engine = original.launch.engine,
              .computeUnits = original.launch.computeUnits} {
  for (std::size_t i = 0; i < launch_.arguments.size(); ++i) {
    if (auto* buffer = std::get_if<abi::BufferArgument>(&launch_.arguments[i]))
      redirect(*buffer, i);
    else if (auto* image = std::get_if<abi::ImageArgument>(&launch_.arguments[i]))
      redirect(image->pixels, i);
  }
  for (abi::ReachableBuffer& reachable : sharedMemory_)
    redirect(reachable.buffer, std::nullopt);
}

void Replay::redirect(abi::BufferArgument& buffer, std::optional<std::size_t> parameter) {
  if (buffer.allocation == 0)
    return;
  const std::span original(buffer.allocationData, buffer.allocationSize);
  copies_.try_emplace(buffer.allocation, Copy{original, parameter})
      .first->second.users.push_back(&buffer);
}

Bytes Replay::footprint() const {
  Bytes total = 0;
  for (const auto& [allocation, copy] : copies_)
    total += copy.original.size();
  return total;
}

results::LaunchResult Replay::run() {
  for (auto& [allocation, copy] : copies_) {
    if (!copy.bytes)
      copy.bytes = std::make_unique_for_overwrite<std::byte[]>(copy.original.size());
    std::ranges::copy(copy.original, copy.bytes.get());
    for (abi::BufferArgument* user : copy.users)
      user->allocationData = copy.bytes.get();
  }
  std::ranges::copy(original_.facts.variables, exec::variablesOf(*program_).begin());
  return executor_.run(*program_, original_.kernel, launch_);
}

std::optional<std::string> Replay::differenceFrom(const Replay& other) const {
  for (const auto& [allocation, copy] : copies_)
    if (std::memcmp(copy.bytes.get(), other.copies_.at(allocation).bytes.get(),
                    copy.original.size()) != 0)
      return copy.parameter ? '\'' + original_.facts.parameterNames[*copy.parameter] + '\''
                            : "shared memory";
  if (!std::ranges::equal(exec::variablesOf(*program_), exec::variablesOf(*other.program_)))
    return "a program-scope variable";
  return std::nullopt;
}

} // namespace mppasim::replay
