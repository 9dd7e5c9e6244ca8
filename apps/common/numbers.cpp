#include "apps/common/numbers.h"

#include "apps/common/error.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <limits>
#include <utility>

namespace mppasim::apps {
namespace {

constexpr auto nowhere = std::string::npos;

/// A heading starts with a word. One with a fraction in it is more likely a damaged row.
bool isHeading(std::string_view text) {
  constexpr std::array missingValues = {"n/a", "na", "none", "null"};
  const std::vector<std::string> words = splitWords(lowerCase(text), anySeparator);
  const auto isFraction = [](const std::string& word) {
    return word.find('.') != nowhere && std::isdigit(static_cast<unsigned char>(word.back())) != 0;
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

/// In a labelled table such a line is a row, even if it starts with a name.
bool isFullOfNumbers(std::string_view text) {
  constexpr std::size_t moreThanInATitle = 5;
  const Cells cells = splitLabelled(text);
  const std::size_t numbers = numbersAmong(cells);
  return numbers >= moreThanInATitle || 2 * numbers > cells.size();
}

void stripComment(std::string& text, TableKind kind) {
  const auto isInName = [&](std::size_t at) {
    return kind == TableKind::Labelled && !isFullOfNumbers(text.substr(0, at)) &&
           isFullOfNumbers(text.substr(at));
  };
  for (const std::string_view mark : {" # ", "\t# ", "//"})
    for (std::size_t at = text.find(mark); at != nowhere; at = text.find(mark, at + 1))
      if (!isInName(at))
        text.erase(at);
}

Body readBody(const std::string& path, TableKind kind) {
  Body body{.kind = kind};
  for (Line& line : readLines(path)) {
    stripComment(line.text, kind);
    if (kind == TableKind::List && stripArraySyntax(line.text, body.lines.empty()))
      body.kind = TableKind::Array;
    // CSV writes a blank row of one column like this, but so it does a value that was forgotten.
    if (line.text == "\"\"")
      fmt::print(stderr, "note: {}:{}: skipped an empty cell\n", path, line.number);
    if (line.text.find_first_not_of(anySeparator) == nowhere)
      continue;
    const bool numbersItsColumns = line.text == ",0" || line.text.starts_with(",0,1,") ||
                                   line.text == ",0,1"; // pandas, without column names
    if (body.lines.empty() && body.kind != TableKind::Array &&
        (numbersItsColumns ||
         (isHeading(line.text) && !(kind == TableKind::Labelled && isFullOfNumbers(line.text))))) {
      fmt::print(stderr, "note: {}:{}: skipped the heading '{}'\n", path, line.number, line.text);
      body.upperHeading = std::exchange(body.heading, std::move(line.text));
    } else if (isSummary(line.text)) {
      fmt::print(stderr, "note: {}:{}: skipped the summary '{}'\n", path, line.number, line.text);
    } else {
      body.lines.push_back(std::move(line));
    }
  }
  if (body.lines.empty())
    throw Error("{} holds no numbers", path);
  return body;
}

bool startsWithRowNumbers(const std::vector<Row>& rows) {
  double expected = !rows[0].values.empty() && rows[0].values[0] == 0 ? 0 : 1;
  return std::ranges::all_of(
      rows, [&](const Row& row) { return row.values.size() > 1 && row.values[0] == expected++; });
}

/// A spreadsheet saves the empty columns around a table too. An empty cell in a column that other
/// lines use must stay, or those after it would shift.
void dropEmptyMargins(const std::vector<Cells*>& lines) {
  const auto isFilled = [](const std::string& cell) { return !cell.empty(); };
  std::size_t first = nowhere;
  std::size_t end = 0;
  for (const Cells* cells : lines) {
    first = std::min<std::size_t>(first, std::ranges::find_if(*cells, isFilled) - cells->begin());
    end = std::max<std::size_t>(end, cells->rend() -
                                         std::find_if(cells->rbegin(), cells->rend(), isFilled));
  }
  for (Cells* cells : lines) {
    cells->resize(std::min(end, cells->size()));
    cells->erase(cells->begin(), cells->begin() + std::min(first, cells->size()));
  }
}

/// A row of sums whose label is missing, or in a language that `isSummary` doesn't know, can't be
/// told from data.
void warnOfSums(const std::vector<Row>& rows, const std::string& path) {
  const std::vector<double>& last = rows.back().values;
  std::size_t matches = 0;
  for (std::size_t column = 0; column < last.size(); ++column) {
    double sum = 0;
    for (const Row& row : std::span(rows).first(rows.size() - 1))
      sum += column < row.values.size() ? row.values[column] : 0;
    if (std::abs(sum - last[column]) > 1e-4 * std::abs(sum) + 1e-12)
      return;
    matches += std::abs(sum) > 0 && !std::isnan(last[column]) ? 1 : 0;
  }
  if (rows.size() > 2 && matches > 1)
    fmt::print(stderr,
               "warning: {}:{}: this row is the sum of those above it, and is read as data; if it "
               "is a total, label it 'Total' or delete it\n",
               path, rows.back().line);
}

Table parseTable(const Body& body, const std::string& path) {
  const bool isLabelled = body.kind == TableKind::Labelled;
  const auto namesIn = [&](const std::string& heading) {
    return isLabelled ? splitLabelled(lowerCase(heading))
                      : splitWords(lowerCase(heading), anySeparator);
  };
  Table table{.heading = namesIn(body.heading), .upperHeading = namesIn(body.upperHeading)};

  const TableParser parser(body.lines, path, body.kind);
  std::vector<Cells> cells(body.lines.size());
  std::vector<Cells*> columned;
  columned.reserve(cells.size() + 2);
  for (std::size_t i = 0; i < cells.size(); ++i)
    columned.push_back(&(cells[i] = parser.cellsOf(body.lines[i])));
  for (Cells* heading : {&table.heading, &table.upperHeading})
    if (std::ssize(*heading) - std::ranges::count(*heading, "") > 1) // A title stands anywhere.
      columned.push_back(heading);
  if (isLabelled)
    dropEmptyMargins(columned);

  for (std::size_t i = 0; i < cells.size(); ++i) {
    Row& row = table.rows.emplace_back(Row{body.lines[i].number});
    for (const std::string& cell : cells[i])
      row.values.push_back(isLabelled && !std::isfinite(toNumber(cell).value_or(NAN))
                               ? NAN
                               : parseNumber(cell, path, row.line));
  }
  // pandas and R leave the heading of the row numbers empty.
  const bool isFirstUnnamed = isLabelled
                                  ? !table.heading.empty() && table.heading[0].empty()
                                  : replaced(body.heading, "\"", "").find_first_of(",;|") == 0;
  if (isFirstUnnamed && startsWithRowNumbers(table.rows)) {
    for (Row& row : table.rows)
      row.values.erase(row.values.begin());
    for (Cells* heading : {&table.heading, &table.upperHeading})
      if (!heading->empty() && heading->front().empty())
        heading->erase(heading->begin());
  }
  warnOfSums(table.rows, path);
  return table;
}

} // namespace

bool isSummary(std::string_view text) {
  // What spreadsheets and their users call a sum or a mean, in the commonest languages.
  static constexpr std::string_view labels[] = {
      "total",         "totals",  "subtotal", "total result",   "sum",      "sums",       "average",
      "mean",          "summe",   "gesamt",   "gesamtergebnis", "ergebnis", "mittelwert", "somme",
      "total général", "moyenne", "totale",   "totaal",         "suma",     "soma",       "summa",
      "Итого",         "合計",    "合计"};
  if (text.find_first_not_of("0123456789+-.eE \t,;|\"") == nowhere)
    return false;
  const Cells cells = splitLabelled(text);
  const auto first = std::ranges::find_if(
      cells, [](const std::string& cell) { return !cell.empty() && numbersAmong({cell}) == 0; });
  if (first == cells.end())
    return false;
  const std::string label = lowerCase(trimmed(first->substr(0, first->find_first_of(":("))));
  return std::ranges::count(labels, label) != 0 || label.ends_with(" total") ||
         (label == "grand" && lowerCase(text).find("grand total") != nowhere);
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
  return parseTable(readBody(path, kind), path);
}

std::vector<double> readList(const std::string& path) {
  const Body body = readBody(path, TableKind::List);
  const std::vector<Row> rows = parseTable(body, path).rows;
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
