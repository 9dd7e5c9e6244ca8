// Tells a run's programs apart for people. To the compiler they are all "program.cl".
#pragma once

#include "device_sim/results/finding.h"

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace mppasim::results {

constexpr std::string_view unnamedSource = "program.cl";

struct ProgramName {
  std::uint64_t digest = 0; ///< Of its device IR.
  std::string label;        ///< Of its source, so the same in every run and with any options.
  std::string options;

  /// The label, and if there are options, a digest of them: "3fa2c1-9e07".
  [[nodiscard]] std::string tag() const;
  /// What to show for a file of this program.
  [[nodiscard]] std::string shown(std::string_view file) const;
};

/// A run's programs.
class ProgramNames {
public:
  /// Gives whether it is new.
  bool add(const ProgramName& name);
  /// Null unless there are several to tell apart.
  [[nodiscard]] const ProgramName* find(std::uint64_t digest) const;
  /// A copy for people to read, whose files are named after their program.
  [[nodiscard]] Finding shown(Finding finding) const;

private:
  std::map<std::uint64_t, ProgramName> byDigest_;
  std::set<std::string> tags_;
};

/// Without the line that PyOpenCL adds to make each build unique.
std::string stableSource(std::string_view source);
/// Six hexadecimal digits.
std::string labelOf(std::string_view source);
/// "program-3fa2c1.cl"
std::string fileNameOf(std::string_view label);

} // namespace mppasim::results
