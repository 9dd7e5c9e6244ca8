#include "apps/align/scoring.h"

#include "apps/common/error.h"
#include "apps/common/files.h"
#include "apps/common/numbers.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

namespace mppasim::apps::align {
namespace {

constexpr std::string_view allResidues = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*";

/// IUPAC's codes, and the bases that each stands for. X is how masked bases are often written.
constexpr std::pair<char, std::string_view> nucleotideCodes[] = {
    {'A', "A"},   {'C', "C"},   {'G', "G"},    {'T', "T"},   {'R', "AG"},  {'Y', "CT"},
    {'S', "CG"},  {'W', "AT"},  {'K', "GT"},   {'M', "AC"},  {'B', "CGT"}, {'D', "AGT"},
    {'H', "ACT"}, {'V', "ACG"}, {'N', "ACGT"}, {'X', "ACGT"}};

/// The figures of Henikoff and Henikoff (1992), with NCBI's for B, J, Z, X and the stop.
constexpr const char* blosum62Text = R"(
   A  R  N  D  C  Q  E  G  H  I  L  K  M  F  P  S  T  W  Y  V  B  J  Z  X  *
A  4 -1 -2 -2  0 -1 -1  0 -2 -1 -1 -1 -1 -2 -1  1  0 -3 -2  0 -2 -1 -1 -1 -4
R -1  5  0 -2 -3  1  0 -2  0 -3 -2  2 -1 -3 -2 -1 -1 -3 -2 -3 -1 -2  0 -1 -4
N -2  0  6  1 -3  0  0  0  1 -3 -3  0 -2 -3 -2  1  0 -4 -2 -3  4 -3  0 -1 -4
D -2 -2  1  6 -3  0  2 -1 -1 -3 -4 -1 -3 -3 -1  0 -1 -4 -3 -3  4 -3  1 -1 -4
C  0 -3 -3 -3  9 -3 -4 -3 -3 -1 -1 -3 -1 -2 -3 -1 -1 -2 -2 -1 -3 -1 -3 -1 -4
Q -1  1  0  0 -3  5  2 -2  0 -3 -2  1  0 -3 -1  0 -1 -2 -1 -2  0 -2  4 -1 -4
E -1  0  0  2 -4  2  5 -2  0 -3 -3  1 -2 -3 -1  0 -1 -3 -2 -2  1 -3  4 -1 -4
G  0 -2  0 -1 -3 -2 -2  6 -2 -4 -4 -2 -3 -3 -2  0 -2 -2 -3 -3 -1 -4 -2 -1 -4
H -2  0  1 -1 -3  0  0 -2  8 -3 -3 -1 -2 -1 -2 -1 -2 -2  2 -3  0 -3  0 -1 -4
I -1 -3 -3 -3 -1 -3 -3 -4 -3  4  2 -3  1  0 -3 -2 -1 -3 -1  3 -3  3 -3 -1 -4
L -1 -2 -3 -4 -1 -2 -3 -4 -3  2  4 -2  2  0 -3 -2 -1 -2 -1  1 -4  3 -3 -1 -4
K -1  2  0 -1 -3  1  1 -2 -1 -3 -2  5 -1 -3 -1  0 -1 -3 -2 -2  0 -3  1 -1 -4
M -1 -1 -2 -3 -1  0 -2 -3 -2  1  2 -1  5  0 -2 -1 -1 -1 -1  1 -3  2 -1 -1 -4
F -2 -3 -3 -3 -2 -3 -3 -3 -1  0  0 -3  0  6 -4 -2 -2  1  3 -1 -3  0 -3 -1 -4
P -1 -2 -2 -1 -3 -1 -1 -2 -2 -3 -3 -1 -2 -4  7 -1 -1 -4 -3 -2 -2 -3 -1 -1 -4
S  1 -1  1  0 -1  0  0  0 -1 -2 -2  0 -1 -2 -1  4  1 -3 -2 -2  0 -2  0 -1 -4
T  0 -1  0 -1 -1 -1 -1 -2 -2 -1 -1 -1 -1 -2 -1  1  5 -2 -2  0 -1 -1 -1 -1 -4
W -3 -3 -4 -4 -2 -2 -3 -2 -2 -3 -2 -3 -1  1 -4 -3 -2 11  2 -3 -4 -2 -2 -1 -4
Y -2 -2 -2 -3 -2 -1 -2 -3  2 -1 -1 -2 -1  3 -3 -2 -2  2  7 -1 -3 -1 -2 -1 -4
V  0 -3 -3 -3 -1 -2 -2 -3 -3  3  1 -2  1 -1 -2 -2  0 -3 -1  4 -3  2 -2 -1 -4
B -2 -1  4  4 -3  0  1 -1  0 -3 -4  0 -3 -3 -2  0 -1 -4 -3 -3  4 -3  0 -1 -4
J -1 -2 -3 -3 -1 -2 -3 -4 -3  3  3 -3  2  0 -3 -2 -1 -2 -1  2 -3  3 -3 -1 -4
Z -1  0  0  1 -3  4  4 -2  0 -3 -3  1 -1 -3 -1  0 -1 -2 -2 -2  0 -3  4 -1 -4
X -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -4
* -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4  1
)";

char parseLetter(const std::string& word, const std::string& path, const Line& line) {
  const auto letter = static_cast<char>(std::toupper(static_cast<unsigned char>(word.front())));
  if (word.size() != 1 || allResidues.find(letter) == std::string_view::npos)
    throw Error("{}:{}: '{:.40}' is not a residue; a matrix has a line of letters, and then a row "
                "for each that starts with it",
                path, line.number, word);
  return letter;
}

} // namespace

Score toScore(double value, std::string_view subject) {
  const double tenths = std::round(10 * value);
  if (std::abs(value) > largestTerm || std::abs((10 * value) - tenths) > 1e-6)
    throw Error("{}: {} must be from -{} to {}, with at most one decimal", subject, value,
                largestTerm, largestTerm);
  return static_cast<Score>(tenths);
}

std::string formatScore(Score score) { return fmt::format("{:.1f}", score / 10.0); }

bool looksLikeNucleotides(const Sequences& sequences) {
  std::size_t all = 0;
  std::size_t ambiguous = 0;
  for (const Sequence& sequence : sequences) {
    if (sequence.residues.find_first_not_of("ACGTUNXRYSWKMBDHV") != std::string::npos)
      return false;
    all += sequence.residues.size();
    ambiguous += std::ranges::count_if(sequence.residues, [](char residue) {
      return std::string_view("ACGTUNX").find(residue) == std::string_view::npos;
    });
  }
  return 4 * ambiguous <= all;
}

Substitutions Substitutions::forNucleotides(Score match, Score mismatch) {
  Substitutions result;
  result.name_ = fmt::format("bases (match {}, mismatch {})", match / 10.0, mismatch / 10.0);
  for (const auto& [query, queryBases] : nucleotideCodes) {
    for (const auto& [target, targetBases] : nucleotideCodes) {
      double sum = 0;
      for (const char first : queryBases)
        for (const char second : targetBases)
          sum += first == second ? match : mismatch;
      result.set(query, target, std::lround(sum / (queryBases.size() * targetBases.size())));
    }
  }
  result.alias('U', 'T');
  return result;
}

Substitutions Substitutions::blosum62() { return parse(blosum62Text, "BLOSUM62"); }

Substitutions Substitutions::read(const std::string& path) { return parse(readFile(path), path); }

Substitutions Substitutions::parse(std::string_view text, const std::string& path) {
  Substitutions result;
  result.name_ = path;
  std::string columns;
  std::string rows;
  const std::vector<Line> lines = splitLines(text, path);
  const TableParser parser(lines, path, TableKind::Labelled);
  for (const Line& line : lines) {
    // A row's letter may be set off by a space, even where commas separate the scores.
    const auto words = splitWords(fmt::to_string(fmt::join(parser.cellsOf(line), " ")));
    const bool isTitle = columns.empty() && std::ranges::any_of(words, [](const std::string& word) {
                           return word.size() > 1;
                         });
    if (isTitle || isSummary(line.text)) {
      fmt::print(stderr, "note: {}:{}: skipped the {} '{}'\n", path, line.number,
                 isTitle ? "heading" : "summary", line.text);
    } else if (columns.empty()) {
      for (const std::string& word : words)
        columns += parseLetter(word, path, line);
    } else if (!words.empty()) {
      rows += parseLetter(words.front(), path, line);
      const std::string place = fmt::format("{}:{}", path, line.number);
      if (words.size() != columns.size() + 1)
        throw Error("{}: {} scores for {} columns", place, words.size() - 1, columns.size());
      for (std::size_t i = 0; i < columns.size(); ++i)
        result.set(rows.back(), columns[i],
                   toScore(parseNumber(words[i + 1], path, line.number), place));
    }
  }
  std::ranges::sort(rows);
  if (rows.empty() || !std::ranges::is_permutation(rows, columns) ||
      std::ranges::adjacent_find(rows) != rows.end())
    throw Error("{}: a matrix needs one row and one column for each of its letters", path);

  if (rows.find('L') == std::string::npos) // It is not one of amino acids.
    result.alias('U', 'T');
  for (const char residue : allResidues)
    result.alias(residue, 'X');
  return result;
}

void Substitutions::requireCovers(const Sequences& sequences) const {
  for (const Sequence& sequence : sequences)
    for (const char residue : sequence.residues)
      if (standsFor_[codeOf(residue)] == 0)
        throw Error("'{}' contains {}, for which there is no score in {}", sequence.name, residue,
                    name_);
}

void Substitutions::set(char query, char target, Score score) {
  table_[(codeOf(query) * codeCount) + codeOf(target)] = static_cast<std::int16_t>(score);
  if (standsFor_[codeOf(query)] == 0)
    standsFor_[codeOf(query)] = query;
}

void Substitutions::alias(char letter, char model) {
  if (standsFor_[codeOf(letter)] != 0 || standsFor_[codeOf(model)] == 0)
    return;
  standsFor_[codeOf(letter)] = model;
  for (const char other : allResidues) {
    if (standsFor_[codeOf(other)] == 0)
      continue;
    const char known = other == letter ? model : other;
    set(letter, other, of(model, known));
    set(other, letter, of(known, model));
  }
}

} // namespace mppasim::apps::align
