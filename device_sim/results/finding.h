// A finding is something wrong, or worth a note, that was seen while a program ran.
#pragma once

#include "device_sim/support/source_line.h"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace mppasim::results {

enum class FindingKind : std::uint8_t {
  OutOfBounds,
  BarrierDivergence,
  StackOverflow,
  Timeout,
  DataRace,
  CommandRace,
  Uninitialized,
  DivisionByZero,
  ApiMisuse,
  Leak,
  EnqueueFailure,
  Unchecked ///< Only ever a note: something that the checker couldn't look at.
};

constexpr unsigned findingKindCount = static_cast<unsigned>(FindingKind::Unchecked) + 1;

constexpr std::string_view nameOf(FindingKind kind) {
  switch (kind) {
  case FindingKind::OutOfBounds: return "out-of-bounds";
  case FindingKind::BarrierDivergence: return "barrier-divergence";
  case FindingKind::StackOverflow: return "stack-overflow";
  case FindingKind::Timeout: return "timeout";
  case FindingKind::DataRace: return "data-race";
  case FindingKind::CommandRace: return "command-race";
  case FindingKind::Uninitialized: return "uninitialized";
  case FindingKind::DivisionByZero: return "division-by-zero";
  case FindingKind::ApiMisuse: return "api-misuse";
  case FindingKind::Leak: return "leak";
  case FindingKind::EnqueueFailure: return "enqueue-failure";
  case FindingKind::Unchecked: return "unchecked";
  }
  return "unknown";
}

/// Only an error counts against the program.
enum class Severity : std::uint8_t { Error, Note, Suppressed };

/// More about a finding, such as the other side of a race. It need not have a place.
struct Remark {
  SourceLine source;
  std::string message;
};

struct Finding {
  FindingKind kind = FindingKind::OutOfBounds;
  std::string kernel;
  std::string file;
  unsigned line = 0;
  std::string message;

  // `mppasim check` adds what applies of the rest.
  unsigned column = 0;
  std::string sourceText;
  std::string cause;                   ///< Narrows the kind, as "misaligned" does.
  std::string variable;                ///< Or the argument.
  std::vector<std::uint64_t> workItem; ///< Its global id.
  std::vector<Remark> remarks;
  std::uint64_t count = 1;
  Severity severity = Severity::Error;
  std::uint64_t program = 0; ///< A hash of its code, since programs may share names and lines.

  [[nodiscard]] SourceLine source() const { return {file, line, column, sourceText}; }
  void setSource(const SourceLine& source) {
    file = source.file;
    line = source.line;
    column = source.column;
    sourceText = source.text;
  }
};

/// What a finding is called in the terminal, where its kind alone would mislead.
struct Headline {
  FindingKind kind;
  std::string_view cause;
  std::string_view text;
};

inline constexpr Headline headlines[] = {
    {FindingKind::OutOfBounds, "null", "null-pointer"},
    {FindingKind::OutOfBounds, "wild-pointer", "wild-pointer"},
    {FindingKind::OutOfBounds, "misaligned", "misaligned-access"},
    {FindingKind::OutOfBounds, "read-only", "write-to-read-only"},
    {FindingKind::OutOfBounds, "write-only", "read-of-write-only"},
    {FindingKind::OutOfBounds, "mapped", "use-while-mapped"},
    {FindingKind::BarrierDivergence, "work-group-function", "divergent-work-group-function"},
    {FindingKind::BarrierDivergence, "sub-group-function", "divergent-sub-group-function"},
    {FindingKind::BarrierDivergence, "async-copy", "divergent-async-copy"},
    {FindingKind::BarrierDivergence, "different-arguments", "different-arguments"},
    {FindingKind::BarrierDivergence, "unwaited-event", "unwaited-copy"},
    {FindingKind::BarrierDivergence, "invalid-event", "invalid-event"},
};

/// From `headlines`, or else the name of its kind.
std::string_view headlineOf(const Finding& finding);

/// Compilers count bytes, but editors count characters. 0 if there is no column.
std::size_t columnInCharacters(const SourceLine& source);

/// Tells which findings are repeats: those of one kind at one place, whatever their numbers.
class SeenFindings {
public:
  /// Gives how many different findings came before the first of its like, and whether it is that.
  std::pair<std::size_t, bool> add(const Finding& finding);

private:
  std::map<std::string, std::size_t> numbers_;
};

} // namespace mppasim::results
