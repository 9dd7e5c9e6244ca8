// What an alignment earns for its residues and pays for its gaps.
#pragma once

#include "apps/align/fasta.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace mppasim::apps::align {

/// In tenths, so that sums are exact.
using Score = std::int32_t;

constexpr double largestTerm = 100;

/// Throws unless `value` has at most one decimal and lies within `largestTerm` of zero.
Score toScore(double value, std::string_view subject);
std::string formatScore(Score score);

constexpr std::size_t codeCount = 32;

constexpr std::uint8_t codeOf(char residue) { return residue == '*' ? 0 : residue - 'A' + 1; }

/// Whether a sequence is mostly of A, C, G, T, U and N, and otherwise of IUPAC's codes for them.
bool looksLikeNucleotides(const Sequences& sequences);

/// The score of each residue of a query against each of a target.
class Substitutions {
public:
  /// U is T. An ambiguous code, such as N, scores the mean of the bases that it stands for.
  static Substitutions forNucleotides(Score match, Score mismatch);
  static Substitutions blosum62();
  /// Reads a matrix in NCBI's layout. A letter that it lacks scores as its X, if it has one.
  static Substitutions read(const std::string& path);

  /// Throws if a residue has no scores.
  void requireCovers(const Sequences& sequences) const;

  [[nodiscard]] Score of(char query, char target) const {
    return table_[(codeOf(query) * codeCount) + codeOf(target)];
  }
  [[nodiscard]] bool areSame(char query, char target) const {
    return query == target ||
           (standsFor_[codeOf(query)] == 'T' && standsFor_[codeOf(target)] == 'T');
  }
  /// A row for each code of the query.
  [[nodiscard]] const auto& table() const { return table_; }
  [[nodiscard]] const std::string& name() const { return name_; }

private:
  static Substitutions parse(std::string_view text, const std::string& path);
  void set(char query, char target, Score score);
  /// Gives `letter` the scores of `model`, if only that has any.
  void alias(char letter, char model);

  std::string name_;
  std::array<std::int16_t, codeCount * codeCount> table_{};
  std::array<char, codeCount> standsFor_{}; ///< Whose scores a code has; 0 if it has none.
};

/// The part of the target that the whole query is aligned with. `enum Span` in the kernels.
enum class Span : std::uint8_t { Prefix, Whole, Anywhere };

struct Scoring {
  Substitutions substitutions;
  Score gapOpen = 0;   ///< The cost of a gap's first residue.
  Score gapExtend = 0; ///< That of each further one; at most `gapOpen`.
  std::size_t mostGaps = 0;
  Span span = Span::Prefix;

  [[nodiscard]] Score gapCost(std::size_t length) const {
    return gapOpen + (static_cast<Score>(length - 1) * gapExtend);
  }
};

} // namespace mppasim::apps::align
