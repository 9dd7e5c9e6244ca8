// Reads and writes device files, and knows the presets.
#pragma once

#include "device_sim/config/device.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace mppasim::config {

/// The default comes first.
std::vector<std::string_view> presetNames();

/// A device, and where each of its values came from. Failures throw SettingsError.
class DeviceFile {
public:
  explicit DeviceFile(Device device);

  /// Reads the preset of this name, or else the file.
  static DeviceFile load(std::string_view presetOrPath);
  /// `path` appears in messages, and gives its name to a device that has none.
  static DeviceFile parse(std::string_view text, std::string_view path);

  /// Applies "KEY=VALUE", or several with commas or spaces between them. `origin` is the option or
  /// variable that they came from.
  void apply(std::string_view assignments, std::string_view origin);

  /// Checks the values against each other.
  void check() const;
  /// Checked.
  [[nodiscard]] Device device() const;

  /// A file with every key. Each value keeps the comment that followed it on its line, which is
  /// where presets say whether it is published or assumed.
  [[nodiscard]] std::string text() const;

private:
  struct Source {
    std::string place; ///< "chip.toml:3" or "--set".
    std::string note;
    bool isImplied = false; ///< The user set another key, which set this one.
  };

  void assign(std::string_view key, std::string_view value, Source source);
  /// Gives the keys that go with a new memory system or dialect their usual values, but for those
  /// that `source` has chosen itself.
  void assignImplied(std::string_view changed, const Source& source);
  void checkLineCaches() const;
  void checkPrivateLevel(std::string_view sizeKey, const Level& level) const;
  [[nodiscard]] std::string describe(std::string_view key, Bytes value) const;

  Device device_;
  std::map<std::string, Source, std::less<>> sources_;
};

/// A sentence for reports, on how far the device's times can be trusted.
std::string timingCaveat(const Device& device);

/// A preset, changed by `assignments` as by `--set`. Throws SettingsError.
Device presetDevice(std::string_view name, std::string_view assignments = {});

} // namespace mppasim::config
