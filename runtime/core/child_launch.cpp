#include "runtime/core/child_launch.h"

#include "runtime/core/error.h"
#include "runtime/core/launch.h"

#include <cstring>

namespace mppasim::core {
namespace {

/// A block's literal has its size, its alignment and its function before what it captures.
constexpr std::size_t literalHeaderBytes = 16;

model::NdRange rangeOfChild(const Device& device, const compiler::KernelInfo& child,
                            const model::NdRange& given) {
  require(given.dimensions >= 1 && given.dimensions <= 3, InvalidRange,
          "the range has {} dimensions, not 1 to 3", given.dimensions);
  const config::Device& chip = device.chip();
  model::NdRange range{given.dimensions};
  std::copy_n(given.offset.begin(), given.dimensions, range.offset.begin());
  std::copy_n(given.global.begin(), given.dimensions, range.global.begin());
  std::copy_n(given.local.begin(), given.dimensions, range.local.begin());
  try {
    requireValidSizes(range);
    // A small child fills few units, and leaves the rest to its siblings.
    if (given.local == model::Extent{})
      range.local =
          chooseGroupSize(chip, range.global,
                          std::clamp<std::size_t>(model::volume(range.global) / fullGroupSize(chip),
                                                  1, chip.computeUnits));
    requireValidGroups(device, range, child);
  } catch (const Error& error) {
    throw Error(InvalidRange, "{}", error.what());
  }
  return range;
}

/// The child's parameters are the literal's fields, which are packed, and then the block's own.
std::vector<abi::Argument> argumentsOfChild(const compiler::KernelInfo& child,
                                            const abi::Caller& caller,
                                            const abi::ChildRequest& request) {
  using compiler::ParameterKind;
  std::span<const std::byte> fields = request.literal;
  fields = fields.subspan(std::min(fields.size(), literalHeaderBytes));
  const auto takeBytes = [&](std::size_t size) {
    require(size <= fields.size(), EnqueueFailure, "what the block captures can't be read");
    const std::span taken = std::exchange(fields, fields.subspan(size)).first(size);
    return abi::ValueArgument(taken.begin(), taken.end());
  };
  const auto takeWord = [&] {
    std::uint64_t word = 0;
    std::memcpy(&word, takeBytes(sizeof word).data(), sizeof word);
    return word;
  };

  std::vector<abi::Argument> arguments;
  auto localSize = request.localSizes.begin();
  for (const compiler::Parameter& parameter : child.parameters) {
    switch (parameter.kind) {
    case ParameterKind::Value: arguments.emplace_back(takeBytes(parameter.size)); break;
    case ParameterKind::Sampler:
    case ParameterKind::Queue: arguments.emplace_back(takeBytes(sizeof(std::uint64_t))); break;
    case ParameterKind::Global:
    case ParameterKind::Constant: arguments.emplace_back(caller.bufferAt(takeWord())); break;
    case ParameterKind::Image:
    case ParameterKind::Pipe:
      arguments.emplace_back(caller.objectOf(takeWord()).value_or(abi::ImageArgument{}));
      break;
    case ParameterKind::Local:
      require(localSize != request.localSizes.end() && *localSize != 0, InvalidLocalSize,
              "the block's __local argument '{}' has size 0", parameter.name);
      arguments.emplace_back(abi::LocalArgument{*localSize++});
      break;
    }
  }
  return arguments;
}

} // namespace

KernelLaunch launchOfBlock(const KernelLaunch& parent, const abi::Caller& caller,
                           const abi::ChildRequest& request) {
  const std::vector<compiler::KernelInfo>& children = parent.build()->module->children;
  require(request.kernel < children.size(), EnqueueFailure, "the program has no such block");
  const compiler::KernelInfo& child = children[request.kernel];
  return {parent.context(),
          parent.device(),
          parent.build(),
          child,
          {rangeOfChild(parent.device(), child, request.range),
           argumentsOfChild(child, caller, request)}};
}

} // namespace mppasim::core
