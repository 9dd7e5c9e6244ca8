#include "device_sim/replay/snapshot.h"

#include <algorithm>
#include <cstring>

namespace mppasim::replay {
namespace {

struct Written {
  const abi::BufferArgument* buffer;
  std::optional<std::size_t> parameter;
};

std::map<std::uint64_t, Written> writtenBy(const results::StartingLaunch& launch) {
  std::map<std::uint64_t, Written> written;
  launch.forEachOutput([&](const abi::BufferArgument& buffer, std::optional<unsigned> parameter) {
    written.try_emplace(buffer.allocation, Written{&buffer, parameter});
  });
  return written;
}

} // namespace

Snapshot::Snapshot(const results::StartingLaunch& original)
    : deviceIr(original.deviceIr), kernel(original.kernel), facts(original.facts()),
      variables(facts.variables.begin(), facts.variables.end()),
      launch{.range = original.input.range,
             .arguments = original.input.arguments,
             .engine = original.input.engine,
             .computeUnits = original.input.computeUnits},
      sharedMemory(original.input.sharedMemory.begin(), original.input.sharedMemory.end()) {
  for (const auto& [allocation, written] : writtenBy(original)) {
    const std::byte* data = written.buffer->allocationData;
    saved[allocation] = {{data, data + written.buffer->allocationSize}, written.parameter};
  }
}

Bytes Snapshot::sizeFor(const results::StartingLaunch& launch) {
  Bytes total = 0;
  for (const auto& [allocation, written] : writtenBy(launch))
    total += written.buffer->allocationSize;
  return total;
}

Bytes Snapshot::size() const {
  Bytes total = 0;
  for (const auto& [allocation, copy] : saved)
    total += copy.bytes.size();
  return total;
}

LaunchCopy::LaunchCopy(const Snapshot& snapshot)
    : snapshot_(snapshot), launch_(snapshot.launch), sharedMemory_(snapshot.sharedMemory) {
  for (const auto& [allocation, copy] : snapshot.saved)
    memory_[allocation] = std::make_unique_for_overwrite<std::byte[]>(copy.bytes.size());
  const auto redirect = [&](abi::BufferArgument& buffer) {
    if (const auto own = memory_.find(buffer.allocation); own != memory_.end())
      buffer.allocationData = own->second.get();
  };
  for (abi::Argument& argument : launch_.arguments)
    if (abi::BufferArgument* buffer = bufferOf(argument))
      redirect(*buffer);
  for (abi::ReachableBuffer& shared : sharedMemory_)
    redirect(shared.buffer);
  launch_.sharedMemory = sharedMemory_;
}

void LaunchCopy::restore() {
  for (const auto& [allocation, copy] : snapshot_.saved)
    std::ranges::copy(copy.bytes, memory_[allocation].get());
}

std::optional<std::string> LaunchCopy::differenceFrom(const LaunchCopy& other) const {
  for (const auto& [allocation, copy] : snapshot_.saved)
    if (std::memcmp(memory_.at(allocation).get(), other.memory_.at(allocation).get(),
                    copy.bytes.size()) != 0)
      return copy.parameter ? '\'' + snapshot_.facts.parameterNames[*copy.parameter] + '\''
                            : "shared memory";
  return std::nullopt;
}

} // namespace mppasim::replay
