// The numeric keys of a device file. One table drives parsing, `--set`, checking and printing.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/config/quantity.h"

#include <cstdint>
#include <span>
#include <string_view>

namespace mppasim::config {

struct DeviceKey {
  struct Field {
    std::uint64_t (*get)(const Device&);
    void (*set)(Device&, std::uint64_t);
  };

  std::string_view path; ///< "page_size", or "costs.alu" for a key in a table.
  Field field;
  Bounds bounds;

  /// Empty for a top-level key.
  [[nodiscard]] std::string_view table() const {
    const std::size_t dot = path.find('.');
    return dot == std::string_view::npos ? std::string_view{} : path.substr(0, dot);
  }
  [[nodiscard]] std::string_view name() const { return path.substr(path.find('.') + 1); }
};

/// Top-level keys first, and each table's keys together.
std::span<const DeviceKey> deviceKeys();
/// Null if there is none. As in files, case doesn't matter, and `-` may stand for `_`.
/// It also knows the second names that some keys have, such as "level2.size".
const DeviceKey* findDeviceKey(std::string_view name);

/// Why no value of the key can change a figure on this device, as a clause; empty if one may.
std::string whyUnused(const Device& device, const DeviceKey& key);

/// The cycles that one call of `function`, such as "sin", takes for a float.
Cycles mathPrice(const Device& device, std::string_view function);

} // namespace mppasim::config
