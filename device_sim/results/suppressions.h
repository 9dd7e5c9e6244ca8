// The findings that a user has chosen to pass over. docs/reference/check.md describes the file.
#pragma once

#include "device_sim/results/finding.h"

#include <filesystem>
#include <string>
#include <vector>

namespace mppasim::results {

class Suppressions {
public:
  /// An empty path suppresses nothing. Throws config::SettingsError.
  explicit Suppressions(const std::filesystem::path& file);

  [[nodiscard]] bool match(const Finding& finding) const;

private:
  /// Patterns as in the shell.
  struct Rule {
    std::string kind;
    std::string cause = "*";
    std::string kernel = "*";
    std::string file = "*";
    std::string line = "*";
    std::string variable = "*";
    std::string message = "*";
  };

  static Rule parseRule(const std::vector<std::string>& words);

  std::vector<Rule> rules_;
};

} // namespace mppasim::results
