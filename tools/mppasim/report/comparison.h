// Two traces side by side.
#pragma once

#include "device_sim/trace/file/trace_file.h"

#include <array>

namespace mppasim::tools {

/// Kernels are matched by name. Their lines are matched by text, since an edit moves those below
/// it, and then what is left by number.
class Comparison {
public:
  Comparison(const trace::TraceFile& a, const trace::TraceFile& b);

  /// With at most `top` lines, unless that is 0.
  [[nodiscard]] std::string text(unsigned top) const;
  /// A sentence for each kernel of both traces that got so much slower, and for the sum of all or
  /// else the whole run.
  [[nodiscard]] std::vector<std::string> regressionsAbove(double percent) const;

private:
  struct Figures {
    Nanoseconds time = 0; ///< Of a line, the time that it computes and stalls.
    std::uint64_t faults = 0;
    std::uint64_t launches = 0;

    bool operator==(const Figures&) const = default;
  };

  struct Entry {
    std::string kernel;
    std::string place;
    std::string number; ///< The place without the program's label, which an edit changes.
    std::string text;
    std::array<std::optional<Figures>, 2> sides;

    void add(std::size_t side, const Figures& figures);
    [[nodiscard]] Figures of(std::size_t side) const { return sides[side].value_or(Figures{}); }
    [[nodiscard]] bool isInBoth() const { return sides[0] && sides[1]; }
    [[nodiscard]] double growthInPercent() const;
  };

  void joinEditedLines();
  [[nodiscard]] std::string table(std::span<const Entry> entries, bool areLines) const;

  std::array<const trace::TraceFile*, 2> traces_;
  std::vector<Entry> kernels_;
  std::vector<Entry> lines_;
  Entry all_{"(all)"};
  bool hasComputing_ = false; ///< An older trace knows only the stalls of a line.
};

} // namespace mppasim::tools
