#include "apps/microbench/device_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mppasim::apps::microbench {

double DeviceText::measured(std::string_view key, double value, double least, double most) {
  const double rounded = std::round(value);
  const double kept = rounded > least ? std::min(rounded, most) : least;
  add(key, fmt::format("{:.0f}", kept),
      kept == rounded ? "measured"
                      : fmt::format("measured as {:.3g}, which is out of range", value));
  return kept;
}

void DeviceText::queried(std::string_view key, std::uint64_t value) {
  add(key, std::to_string(value), "queried");
}

void DeviceText::word(std::string_view key, std::string_view text) {
  std::string plain(text.substr(0, 200));
  std::ranges::replace_if(
      plain, [](unsigned char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }, '?');
  add(key, fmt::format("\"{}\"", plain), {});
}

void DeviceText::remark(const std::string& table, std::string_view text) {
  tables_[table] += fmt::format("# {}\n", text);
}

void DeviceText::add(std::string_view key, std::string_view value, std::string_view comment) {
  const std::size_t dot = key.find('.');
  const std::string table(dot == std::string_view::npos ? "" : key.substr(0, dot));
  const std::string assignment = fmt::format("{} = {}", key.substr(dot + 1), value);
  tables_[table] +=
      comment.empty() ? assignment + '\n' : fmt::format("{:27} # {}\n", assignment, comment);
}

std::string DeviceText::text() const {
  std::string text = "format = 1\n";
  for (const auto& [name, lines] : tables_)
    text += name.empty() ? lines : fmt::format("\n[{}]\n{}", name, lines);
  return text;
}

} // namespace mppasim::apps::microbench
