#include "apps/common/text.h"

#include "apps/common/error.h"
#include "apps/common/files.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <utility>

namespace mppasim::apps {
namespace {

bool isComment(std::string_view line) {
  // A spreadsheet's errors, such as #N/A and #DIV/0!, stand for values.
  const std::string_view word = line.substr(0, line.find_first_of(" \t,;|"));
  const bool isCellError = word == "#N/A" || word.ends_with('!') || word.ends_with('?');
  return (line.starts_with('#') && !isCellError) || line.starts_with('%') || line.starts_with("//");
}

} // namespace

std::string normalizeText(std::string_view bytes) {
  static constexpr std::pair<std::string_view, std::string_view> replacements[] = {
      {"\r\n", "\n"},  {"\r", "\n"}, {"\x1A", ""}, // DOS end of file
      {"\uFEFF", ""},                              // byte-order mark
      {"\u200B", ""},                              // zero-width space
      {"\u00A0", " "},                             // no-break space
      {"\u202F", " "},                             // narrow no-break space
      {"\u2212", "-"},                             // minus sign
      {"\u2013", "-"},                             // en dash
  };
  const auto size = static_cast<std::int32_t>(bytes.size());
  UErrorCode status = U_ZERO_ERROR;
  std::string text;
  const char* start = std::to_address(bytes.begin());
  icu::UnicodeString(start, size, ucnv_detectUnicodeSignature(start, size, nullptr, &status))
      .toUTF8String(text);
  for (const auto& [from, to] : replacements)
    text = replaced(text, from, to);
  return text;
}

std::vector<Line> readLines(const std::string& path) { return splitLines(readFile(path), path); }

std::vector<Line> splitLines(std::string_view bytes, const std::string& path) {
  const std::string text = normalizeText(bytes);
  if (text.find('\0') != std::string::npos)
    throw Error("{} is not a text file", path);

  std::vector<Line> lines;
  for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    const std::string_view line = trimmed(std::string_view(text).substr(start, end - start));
    if (!line.empty() && !isComment(line))
      lines.push_back({number, std::string(line)});
    start = end + 1;
  }
  return lines;
}

} // namespace mppasim::apps
