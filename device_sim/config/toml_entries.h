// Reads a TOML document as a flat list of keys and values.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mppasim::config {

struct TomlEntry {
  std::string key;     ///< With its tables: "costs.alu".
  std::string value;   ///< A string's contents, a number in decimal, or anything else as TOML.
  std::string comment; ///< What follows a `#` on its line.
  unsigned line = 0;
};

/// In the order of their lines. Throws SettingsError, naming `path` and the line.
std::vector<TomlEntry> readTomlEntries(std::string_view text, std::string_view path);

/// Whether `text` is UTF-8 without control characters.
bool isOneLineOfText(std::string_view text);

/// One line of text as a TOML string.
std::string tomlString(std::string_view text);

} // namespace mppasim::config
