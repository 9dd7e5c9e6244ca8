#include "device_sim/config/toml_entries.h"

#include "device_sim/config/settings.h"
#include "device_sim/support/text.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>
#include <tuple>

namespace mppasim::config {
namespace {

std::string_view lineOf(std::string_view text, unsigned number) {
  for (; number > 1; --number)
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return trimmed(text.substr(0, text.find('\n')));
}

std::string_view commentOf(std::string_view line) {
  const std::size_t hash = line.find('#');
  return hash == std::string_view::npos ? "" : trimmed(line.substr(hash + 1));
}

std::string valueText(const toml::node& node) {
  if (const auto* string = node.as_string())
    return string->get();
  if (const auto* integer = node.as_integer())
    return std::to_string(integer->get());
  if (const auto* real = node.as_floating_point())
    return fmt::format("{}", real->get());
  std::ostringstream text;
  text << toml::node_view(node);
  return text.str();
}

void flatten(const toml::table& table, const std::string& prefix, std::string_view text,
             std::vector<TomlEntry>& entries) {
  for (const auto& [name, node] : table) {
    const std::string key = prefix + std::string(name.str());
    const unsigned line = node.source().begin.line;
    if (const toml::table* inner = node.as_table())
      flatten(*inner, key + '.', text, entries);
    else
      entries.push_back({key, valueText(node), std::string(commentOf(lineOf(text, line))), line});
  }
}

/// Leaving out the quotes, as in `page_size = 8 KiB`, is the likeliest slip.
bool looksUnquoted(std::string_view line) {
  line = line.substr(0, line.find('#'));
  const std::size_t equals = line.find('=');
  return equals != std::string_view::npos && line.find_first_of("\"'") == std::string_view::npos &&
         std::ranges::any_of(lowerCase(line.substr(equals)),
                             [](char letter) { return letter >= 'a' && letter <= 'z'; });
}

/// toml++ recurses once for each part of a dotted key, without a limit.
void refuseDeepKeys(std::string_view text, std::string_view path) {
  constexpr unsigned mostDots = 256;
  unsigned line = 1;
  unsigned dots = 0;
  for (const char letter : text) {
    line += letter == '\n' ? 1 : 0;
    dots = letter == '\n' ? 0 : dots + (letter == '.' ? 1 : 0);
    if (dots > mostDots)
      throw SettingsError(fmt::format("{}:{}: more than {} dots in a line", path, line, mostDots));
  }
}

} // namespace

std::vector<TomlEntry> readTomlEntries(std::string_view text, std::string_view path) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw SettingsError(fmt::format("{}: the file is in UTF-16; save it as UTF-8", path));
  refuseDeepKeys(text, path);

  std::vector<TomlEntry> entries;
  try {
    flatten(toml::parse(text), "", text, entries);
  } catch (const toml::parse_error& error) {
    const unsigned line = error.source().begin.line;
    throw SettingsError(
        fmt::format("{}:{}: {}{}", path, line, error.description(),
                    looksUnquoted(lineOf(text, line))
                        ? fmt::format(" (in '{}'; names, and numbers with a unit, need quotes)",
                                      lineOf(text, line))
                        : ""));
  }
  std::ranges::sort(entries, {},
                    [](const TomlEntry& entry) { return std::tie(entry.line, entry.key); });
  return entries;
}

bool isOneLineOfText(std::string_view text) {
  if (std::ranges::any_of(text, [](unsigned char byte) { return byte < ' '; }))
    return false;
  try {
    return !toml::parse("text = " + tomlString(text)).empty();
  } catch (const toml::parse_error&) {
    return false;
  }
}

std::string tomlString(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\')
      quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

} // namespace mppasim::config
