#include "tools/mppasim/report/terminal.h"

#include "device_sim/support/text.h"

#include <fmt/format.h>

namespace mppasim::tools {
namespace {

constexpr std::size_t terminalWidth = 100;
constexpr std::size_t longestExcerpt = 90;

} // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // UTF-8 has a second set of controls, from U+0080 to U+009F.
    const bool isHighControl = byte == 0xc2 && i + 1 < text.size() &&
                               (static_cast<unsigned char>(text[i + 1]) & 0xe0) == 0x80;
    i += isHighControl ? 1 : 0;
    if (byte == '\t' || byte == '\n')
      shown += ' ';
    else
      shown += isHighControl || byte < ' ' || byte == 0x7f ? '?' : static_cast<char>(byte);
  }
  return shown;
}

std::string placeText(const trace::TraceFile& trace, trace::SourceLocation place) {
  return fmt::format("{}:{}", printable(trace.source(place.source).shownName()), place.line);
}

std::string excerptOf(const trace::TraceFile& trace, trace::SourceLocation place) {
  std::string text = printable(trimmed(trace.source(place.source).line(place.line)));
  if (text.size() <= longestExcerpt)
    return text;
  std::size_t end = longestExcerpt - 3;
  while (end != 0 && continuesCharacter(text[end]))
    --end;
  return text.erase(end) + "...";
}

std::string paragraph(std::string_view lead, std::string_view text) {
  const std::size_t width = terminalWidth - lead.size();
  std::string lines(lead);
  while (text.size() > width) {
    std::size_t end = text.rfind(' ', width);
    if (end == std::string_view::npos)
      end = text.find(' ');
    if (end == std::string_view::npos)
      break;
    lines += fmt::format("{}\n{:{}}", printable(text.substr(0, end)), "", lead.size());
    text.remove_prefix(end + 1);
  }
  return lines + printable(text) + '\n';
}

std::string omission(std::size_t count, unsigned top) {
  if (top == 0 || count <= top)
    return "";
  return fmt::format("  ... and {} more, which --top 0 shows\n", count - top);
}

} // namespace mppasim::tools
