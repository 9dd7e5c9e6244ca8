// A SPIR-V module as a program hands it over.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace mppasim::compiler {

/// The translator has all of SPIR-V 1 up to this minor version. It is given newer modules too.
constexpr unsigned newestSpirv = 3;

/// It knows no more of the module than its outline and its specialisation constants.
class SpirvModule {
public:
  /// Throws std::runtime_error, with the reason, if it can't be a module for this device.
  explicit SpirvModule(std::span<const std::byte> bytes);

  /// Empty if there is no such constant. A boolean takes a byte.
  [[nodiscard]] std::optional<std::size_t> sizeOfConstant(std::uint32_t id) const;
  /// `value` must have that size.
  void specialize(std::uint32_t id, std::span<const std::byte> value);

  /// In the host's order of bytes, and with its constants' present values.
  [[nodiscard]] std::string_view bytes() const {
    return {reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(std::uint32_t)};
  }

private:
  struct Constant {
    std::size_t position; ///< Of its instruction's first word.
    std::size_t size;
  };

  void findConstants();

  std::vector<std::uint32_t> words_;
  std::multimap<std::uint32_t, Constant> constants_;
};

} // namespace mppasim::compiler
