#include "apps/iir/bank.h"

#include "apps/common/error.h"
#include "apps/common/numbers.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace mppasim::apps::iir {
namespace {

/// Whether both poles lie inside the unit circle.
bool isStable(const Section& section) {
  return std::abs(section.e2) < 1 && std::abs(section.e1) < 1 + section.e2;
}

void checkColumnOrder(const Table& table, const std::string& path) {
  using Names = std::vector<std::string>;
  for (const Names& names : {Names{"f", "e"}, Names{"f1", "f2", "e1", "e2"}})
    if (table.heading != names && std::ranges::is_permutation(table.heading, names))
      throw Error("{}: the columns must be in the order {}", path, fmt::join(names, ", "));
}

} // namespace

Bank readBank(const std::string& path) {
  const Table table = readTable(path);
  checkColumnOrder(table, path);
  Bank bank;
  std::size_t lineOfC0 = 0;
  for (const auto& [line, values] : table.rows) {
    switch (values.size()) {
    case 1:
      if (lineOfC0 != 0)
        throw Error("{}:{}: a single number is c0, which line {} already gave", path, line,
                    lineOfC0);
      lineOfC0 = line;
      bank.c0 = values[0];
      continue;
    case 2: bank.sections.push_back({.f1 = values[0], .e1 = values[1]}); break;
    case 4: bank.sections.push_back({values[0], values[1], values[2], values[3]}); break;
    default:
      throw Error("{}:{}: found {} numbers; a row is 'c0', 'f e' or 'f1 f2 e1 e2'", path, line,
                  values.size());
    }
    if (!isStable(bank.sections.back()))
      throw Error("{}:{}: the section is unstable: it has a pole on or outside the unit circle",
                  path, line);
  }
  return bank;
}

Bank resonatorBank(std::size_t count) {
  constexpr double lowest = 0.01; // Radians a sample.
  constexpr double highest = 2;
  constexpr double quality = 20;
  const auto total = static_cast<double>(count);
  Bank bank{.c0 = 0.5};
  for (std::size_t i = 0; i < count; ++i) {
    const double angle =
        lowest * std::pow(highest / lowest, (static_cast<double>(i) + 0.5) / total);
    const double radius = std::exp(-angle / (2 * quality));
    const double gain = (1 - radius) / std::sqrt(total);
    const double real = radius * std::cos(angle);
    bank.sections.push_back({gain, -gain * real, -2 * real, radius * radius});
  }
  return bank;
}

} // namespace mppasim::apps::iir
