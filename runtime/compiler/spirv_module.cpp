#include "runtime/compiler/spirv_module.h"

#include "runtime/compiler/input_limits.h"

#include <fmt/format.h>

#include <cstring>
#include <stdexcept>

namespace mppasim::compiler {
namespace {

// The numbers of the SPIR-V specification.
constexpr std::uint32_t spirvMagic = 0x07230203;
constexpr std::size_t headerWords = 5;
constexpr std::uint32_t specIdDecoration = 1;
constexpr std::uint32_t physical64 = 2;
constexpr std::uint32_t openClMemoryModel = 2;

enum SpirvOpcode : std::uint8_t {
  OpMemoryModel = 14,
  OpTypeInt = 21,
  OpTypeFloat = 22,
  OpSpecConstantTrue = 48,
  OpSpecConstantFalse = 49,
  OpSpecConstant = 50,
  OpFunction = 54,
  OpFunctionEnd = 56,
  OpDecorate = 71
};

constexpr std::uint32_t opcodeMask = 0xffff;

void requireOfModule(bool condition, std::string_view fault) {
  if (!condition)
    throw std::runtime_error(fmt::format("the SPIR-V module {}", fault));
}

} // namespace

SpirvModule::SpirvModule(std::span<const std::byte> bytes) {
  requireOfModule(bytes.size() <= maxSpirvBytes,
                  fmt::format("is larger than the limit of {} MiB", maxSpirvBytes >> 20));
  words_.resize(bytes.size() / sizeof(std::uint32_t));
  requireOfModule(words_.size() >= headerWords, "is too short to be one");
  std::memcpy(words_.data(), bytes.data(), this->bytes().size());
  if (words_[0] == __builtin_bswap32(spirvMagic))
    for (std::uint32_t& word : words_)
      word = __builtin_bswap32(word);
  requireOfModule(words_[0] == spirvMagic, "doesn't start with SPIR-V's magic number");
  requireOfModule(this->bytes().size() == bytes.size(), "ends in the middle of a word");
  findConstants();
}

void SpirvModule::findConstants() {
  std::map<std::uint32_t, std::uint32_t> specIds;   // By the constant's own id.
  std::map<std::uint32_t, std::size_t> scalarSizes; // By the type's.
  bool isForDevice = false;
  bool isInFunction = false;
  for (std::size_t at = headerWords; at < words_.size(); at += words_[at] >> 16) {
    const std::size_t length = words_[at] >> 16;
    requireOfModule(length != 0 && length <= words_.size() - at,
                    "is damaged or cut short: an instruction doesn't fit in it");
    const auto operand = [&](std::size_t index) {
      return index + 1 < length ? words_[at + index + 1] : 0;
    };
    const auto addConstant = [&](std::size_t size) {
      if (const auto id = specIds.find(operand(1)); id != specIds.end())
        constants_.emplace(id->second, Constant{at, size});
    };
    switch (words_[at] & opcodeMask) {
    case OpMemoryModel:
      isForDevice = operand(0) == physical64 && operand(1) == openClMemoryModel;
      break;
    case OpFunction: isInFunction = true; break;
    case OpFunctionEnd: isInFunction = false; break;
    case OpTypeInt:
    case OpTypeFloat: scalarSizes[operand(0)] = operand(1) / 8; break;
    case OpDecorate:
      if (operand(1) == specIdDecoration)
        specIds[operand(0)] = operand(2);
      break;
    case OpSpecConstantTrue:
    case OpSpecConstantFalse: addConstant(1); break;
    case OpSpecConstant:
      requireOfModule(length > 3 && scalarSizes[operand(0)] <= (length - 3) * sizeof(std::uint32_t),
                      "is damaged: a constant is too short for its type");
      addConstant(scalarSizes[operand(0)]);
      break;
    default: break;
    }
  }
  requireOfModule(isForDevice, "is not for OpenCL with 64-bit addresses (Physical64)");
  requireOfModule(!isInFunction, "is cut short: its last function has no end");
}

std::optional<std::size_t> SpirvModule::sizeOfConstant(std::uint32_t id) const {
  const auto found = constants_.find(id);
  return found == constants_.end() ? std::nullopt : std::optional(found->second.size);
}

void SpirvModule::specialize(std::uint32_t id, std::span<const std::byte> value) {
  for (auto [each, end] = constants_.equal_range(id); each != end; ++each) {
    const auto [position, size] = each->second;
    if (size != value.size())
      continue;
    std::uint32_t& first = words_[position];
    if ((first & opcodeMask) != OpSpecConstant) {
      first = (first & ~opcodeMask) |
              (value[0] != std::byte{} ? OpSpecConstantTrue : OpSpecConstantFalse);
    } else {
      words_[position + 3] = 0;
      std::memcpy(&words_[position + 3], value.data(), size);
    }
  }
}

} // namespace mppasim::compiler
