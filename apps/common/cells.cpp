#include "apps/common/cells.h"

#include "apps/common/error.h"

#include <algorithm>
#include <charconv>

namespace mppasim::apps {
namespace {

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

bool isNumber(const std::string& cell) { return toNumber(replaced(cell, ",", ".")).has_value(); }

std::string withoutQuotes(std::string_view text) {
  return replaced(replaced(text, "\"", ""), "'", "");
}

/// As in RFC 4180, a quote counts only at the start of a cell, and stands for itself if doubled.
Cells splitAt(std::string_view separators, std::string_view text) {
  Cells cells(1);
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == quote && text.substr(i + 1).starts_with(quote))
      cells.back() += text[++i];
    else if (letter == quote)
      quote = 0;
    else if (quote == 0 && separators.find(letter) != std::string::npos)
      cells.emplace_back();
    else if (quote == 0 && (letter == '"' || letter == '\'') && trimmed(cells.back()).empty() &&
             text.find(letter, i + 1) != std::string::npos)
      quote = letter;
    else
      cells.back() += letter;
  }
  for (std::string& cell : cells)
    cell = std::string(trimmed(cell));
  return cells;
}

/// People also line columns up with several tabs, or with tabs and spaces.
Cells splitAtTabs(std::string_view text) {
  Cells cells;
  for (const std::string& cell : splitAt("\t", text))
    if (const Cells words = splitWords(cell); std::ranges::all_of(words, isNumber))
      cells.insert(cells.end(), words.begin(), words.end());
    else
      cells.push_back(cell);
  return cells;
}

/// Whether all commas are decimal marks. Fails if they could just as well be separators.
bool commasAreDecimal(std::span<const Line> lines, const std::string& path, TableKind kind) {
  const Line* firstWithComma = nullptr;
  bool hasOtherSeparators = false;
  for (const Line& line : lines) {
    const std::vector<std::string> words = splitWords(line.text, " \t;|");
    hasOtherSeparators |= words.size() > 1 || line.text.find_first_of(";|\"") != std::string::npos;
    for (const std::string& word : words) {
      const std::size_t comma = word.find(',');
      if (comma == std::string::npos)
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

} // namespace

std::optional<double> toNumber(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-"))
    word.remove_prefix(1);
  if (word.ends_with('f') && word.find('.') != std::string::npos) // A float literal of C.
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

std::size_t numbersAmong(const Cells& cells) { return std::ranges::count_if(cells, isNumber); }

Cells splitLabelled(std::string_view text) {
  const auto merit = [](const Cells& cells) {
    const std::size_t numbers = numbersAmong(cells);
    return std::pair(numbers, numbers == 0 ? cells.size() : 0);
  };
  Cells best;
  for (const char* separator : {";", "\t", ",", "|"}) {
    if (text.find(separator) == std::string::npos)
      continue;
    Cells cells = *separator == '\t' ? splitAtTabs(text) : splitAt(separator, text);
    if (best.empty() || merit(cells) > merit(best))
      best = std::move(cells);
  }
  Cells words = splitAt(" \t", text);
  std::erase(words, "");
  // A spreadsheet that took the whole line for one cell has put it in quotes.
  if (best.size() <= 1 && words.size() == 1 && text.starts_with('"') && words[0] != text)
    return splitLabelled(words[0]);
  // Blanks occur inside names too, so they separate only where nothing else comes close.
  if (numbersAmong(best) + numbersAmong(words) != 0)
    return 2 * numbersAmong(best) > numbersAmong(words) ? best : words;
  constexpr std::size_t leastDelimited = 4;
  if (best.size() >= leastDelimited)
    return best;
  return words.size() >= leastDelimited ? words : splitWords(text, anySeparator);
}

TableParser::TableParser(std::span<const Line> lines, std::string path, TableKind kind)
    : path_(std::move(path)), isLabelled_(kind == TableKind::Labelled) {
  const auto hasPoint = [](const std::string& text) { return text.find('.') != std::string::npos; };
  const auto isFraction = [&](const std::string& cell) { return hasPoint(cell) && isNumber(cell); };
  hasPoints_ = std::ranges::any_of(lines, [&](const Line& line) {
    return hasPoint(line.text) &&
           (!isLabelled_ || std::ranges::any_of(splitLabelled(line.text), isFraction));
  });
  if (!hasPoints_ && !isLabelled_ && kind != TableKind::Array)
    hasDecimalCommas_ = commasAreDecimal(lines, path_, kind);
}

Cells TableParser::numberCellsOf(const Line& line) const {
  const bool atCommas = !hasDecimalCommas_ && line.text.find_first_of(";|") == std::string::npos;
  Cells cells;
  bool afterGap = false;
  for (const std::string& cell :
       atCommas ? splitAt(",", line.text) : splitAt(";|", withoutQuotes(line.text))) {
    if (afterGap && !cell.empty())
      throw Error("{}:{}: the cell before '{}' is empty", path_, line.number, cell);
    afterGap = cell.empty() && !cells.empty();
    if (!cell.empty())
      cells.push_back(withoutQuotes(cell));
  }
  // Blanks separate cells only where nothing else does.
  return cells.size() == 1 ? splitWords(cells[0]) : cells;
}

Cells TableParser::cellsOf(const Line& line) const {
  Cells cells = isLabelled_ ? splitLabelled(line.text) : numberCellsOf(line);
  // Beside decimal points, a comma that is left groups thousands, and will be refused.
  for (std::string& cell : cells)
    if (!hasPoints_ && cell.find(',') != std::string::npos && isNumber(cell))
      std::ranges::replace(cell, ',', '.');
  return cells;
}

} // namespace mppasim::apps
