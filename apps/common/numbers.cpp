#include "apps/common/numbers.h"

#include "apps/common/error.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

namespace mppasim::apps {
namespace {

constexpr auto nowhere = std::string::npos;
constexpr std::string_view anySeparator = " \t,;|\"'";

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

std::optional<double> toNumber(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-"))
    word.remove_prefix(1);
  if (word.ends_with('f') && word.find('.') != nowhere) // A float literal of C.
    word.remove_suffix(1);
  std::string text = lowerCase(word);
  std::ranges::replace(text, 'd', 'e'); // Fortran's exponent.
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end)
    return std::nullopt;
  return value;
}

/// A heading starts with a word. One with a fraction in it is more likely a damaged row.
bool isHeading(std::string_view text) {
  constexpr std::array missingValues = {"n/a", "na", "none", "null"};
  const std::vector<std::string> words = splitWords(lowerCase(text), anySeparator);
  const auto isFraction = [](const std::string& word) {
    return word.find('.') != nowhere && isDigit(word.back());
  };
  if (words.empty() || toNumber(words[0]) || std::ranges::any_of(words, isFraction) ||
      std::ranges::count(missingValues, words[0]) > 0)
    return false;
  const bool isFullWidth = words[0].starts_with("\xEF\xBC"); // Such digits look like numbers.
  return !isFullWidth && words[0].find_first_of("0123456789+-#([]}") != 0;
}

/// A file's lines from the first with numbers on.
struct Body {
  std::string heading; ///< The last one.
  std::string upperHeading;
  std::vector<Line> lines;
  TableKind kind = TableKind::Numbers;
};

/// Blanks out the syntax of an array, as in `float h[] = {1, 2};`, and says if there was any.
bool stripArraySyntax(std::string& text, bool mayOpen) {
  const std::size_t assignment = text.find('=');
  const std::size_t open = text.find_first_of("[{", assignment == nowhere ? 0 : assignment);
  const bool opens = mayOpen && open != nowhere &&
                     (open == 0 || assignment != nowhere || text.starts_with("array("));
  if (opens)
    text.erase(0, open + 1);
  const std::size_t close = text.find_first_of("]}");
  const bool closes = close != nowhere && (opens || !isHeading(text)) &&
                      text.find_first_not_of("); '", close + 1) == nowhere;
  if (closes)
    text.erase(close);
  return opens || closes;
}

/// Such a line is a row, even if it starts with a name.
bool isMostlyNumbers(std::string_view text) {
  const std::vector<std::string> words = splitWords(text, anySeparator);
  const auto isNumber = [](const std::string& word) { return toNumber(word).has_value(); };
  return 2 * std::ranges::count_if(words, isNumber) > std::ssize(words);
}

Body readBody(const std::string& path, TableKind kind) {
  Body body{.kind = kind};
  for (Line& line : readLines(path)) {
    for (const std::string_view comment : {" # ", "\t# ", "//"})
      line.text.erase(std::min(line.text.find(comment), line.text.size()));
    if (kind == TableKind::List && stripArraySyntax(line.text, body.lines.empty()))
      body.kind = TableKind::Array;
    if (kind == TableKind::List && line.text == "\"\"") // How CSV writes an empty cell on its own.
      throw Error("{}:{}: the cell is empty", path, line.number);
    if (line.text.find_first_not_of(anySeparator) == nowhere)
      continue;
    const bool numbersItsColumns = line.text == ",0" || line.text.starts_with(",0,1,") ||
                                   line.text == ",0,1"; // pandas, without column names
    if (body.lines.empty() && body.kind != TableKind::Array &&
        (numbersItsColumns ||
         (isHeading(line.text) && !(kind == TableKind::Labelled && isMostlyNumbers(line.text))))) {
      fmt::print(stderr, "note: {}:{}: skipped the heading '{}'\n", path, line.number, line.text);
      body.upperHeading = std::exchange(body.heading, std::move(line.text));
    } else {
      body.lines.push_back(std::move(line));
    }
  }
  if (body.lines.empty())
    throw Error("{} holds no numbers", path);
  return body;
}

/// Whether all commas are decimal marks. Fails if they could just as well be separators.
bool commasAreDecimal(std::span<const Line> lines, const std::string& path, TableKind kind) {
  const Line* firstWithComma = nullptr;
  bool hasOtherSeparators = false;
  for (const Line& line : lines) {
    const std::vector<std::string> words = splitWords(line.text, " \t;|");
    hasOtherSeparators |= words.size() > 1 || line.text.find_first_of(";|\"") != nowhere;
    for (const std::string& word : words) {
      const std::size_t comma = word.find(',');
      if (comma == nowhere)
        continue;
      if (comma == 0 || comma != word.rfind(',') || !isDigit(word[comma - 1]) ||
          !isDigit(word[comma + 1]))
        return false;
      if (firstWithComma == nullptr)
        firstWithComma = &line;
    }
  }
  if (firstWithComma == nullptr)
    return false;
  if (hasOtherSeparators || (kind == TableKind::List && lines.size() > 1))
    return true;
  throw Error("{}:{}: '{}' could be one number or two; write a decimal point, or a space after "
              "the comma",
              path, firstWithComma->number, firstWithComma->text);
}

std::vector<std::string> splitFields(std::string_view text, bool atCommas) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char letter : text) {
    if (letter == '"' || letter == '\'')
      quoted = !quoted;
    else if (letter == ';' || letter == '|' || (letter == ',' && atCommas && !quoted))
      cells.emplace_back();
    else
      cells.back() += letter;
  }
  return cells;
}

bool startsWithRowNumbers(const std::vector<Row>& rows) {
  double expected = rows[0].values[0] == 0 ? 0 : 1;
  return std::ranges::all_of(
      rows, [&](const Row& row) { return row.values.size() > 1 && row.values[0] == expected++; });
}

std::vector<Row> parseRows(const Body& body, const std::string& path) {
  const TableParser parser(body.lines, path, body.kind);
  std::vector<Row> rows;
  for (const Line& line : body.lines) {
    Row& row = rows.emplace_back(Row{line.number});
    for (const std::string& cell : parser.cellsOf(line))
      row.values.push_back(body.kind == TableKind::Labelled && !toNumber(cell)
                               ? std::numeric_limits<double>::quiet_NaN()
                               : parseNumber(cell, path, line.number));
  }
  // pandas and R leave the heading of the row numbers empty.
  if (!body.heading.empty() && splitFields(body.heading, true)[0].empty() &&
      startsWithRowNumbers(rows))
    for (Row& row : rows)
      row.values.erase(row.values.begin());
  return rows;
}

} // namespace

TableParser::TableParser(std::span<const Line> lines, std::string path, TableKind kind)
    : path_(std::move(path)),
      hasPoints_(std::ranges::any_of(
          lines, [](const Line& line) { return line.text.find('.') != nowhere; })),
      hasDecimalCommas_(!hasPoints_ && kind != TableKind::Array &&
                        commasAreDecimal(lines, path_, kind)) {}

std::vector<std::string> TableParser::cellsOf(const Line& line) const {
  const bool atCommas = !hasDecimalCommas_ && line.text.find_first_of(";|") == nowhere;
  std::vector<std::string> cells;
  bool afterGap = false;
  for (const std::string& field : splitFields(line.text, atCommas)) {
    // Beside decimal points, a comma that is left groups thousands, and will be refused.
    std::string cell = replaced(trimmed(field), ",", hasPoints_ ? "," : ".");
    if (afterGap && !cell.empty())
      throw Error("{}:{}: the cell before '{}' is empty", path_, line.number, cell);
    afterGap = cell.empty() && !cells.empty();
    if (!cell.empty())
      cells.push_back(std::move(cell));
  }
  // Blanks separate cells only where nothing else does.
  return cells.size() == 1 ? splitWords(cells[0]) : cells;
}

double parseNumber(std::string_view word, const std::string& path, std::size_t line) {
  const std::optional<double> value = toNumber(word);
  if (!value)
    throw Error("{}:{}: '{:.40}' is not a number (a comment starts with '# ')", path, line, word);
  if (std::isnan(*value) || std::abs(*value) > std::numeric_limits<float>::max())
    throw Error("{}:{}: '{}' is not a finite single-precision number", path, line, word);
  return *value;
}

Table readTable(const std::string& path, TableKind kind) {
  const Body body = readBody(path, kind);
  return {splitWords(lowerCase(body.heading), anySeparator), parseRows(body, path),
          splitWords(lowerCase(body.upperHeading), anySeparator)};
}

std::vector<double> readList(const std::string& path) {
  const Body body = readBody(path, TableKind::List);
  const std::vector<Row> rows = parseRows(body, path);
  const bool isOneRow = body.kind == TableKind::Array || rows.size() == 1 ||
                        std::all_of(body.lines.begin(), body.lines.end() - 1, [](const Line& line) {
                          return trimmed(line.text).ends_with(',');
                        });
  std::vector<double> values;
  for (const Row& row : rows) {
    if (!isOneRow && row.values.size() > 1)
      throw Error("{}:{}: this is a table with {} columns; give one row or one column", path,
                  row.line, row.values.size());
    values.insert(values.end(), row.values.begin(), row.values.end());
  }
  return values;
}

} // namespace mppasim::apps
