#include "apps/nbody/body_file.h"

#include "apps/common/error.h"
#include "apps/common/numbers.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace mppasim::apps::nbody {
namespace {

constexpr std::array<std::string_view, 7> quantities = {"mass", "x", "y", "z", "vx", "vy", "vz"};

/// Beyond this, the square of a distance may overflow single precision.
constexpr double farthest = 1e18;

struct Layout {
  std::array<std::size_t, quantities.size()> columns{};
  std::size_t width = quantities.size();
};

/// Without units and other spellings, as in `v_x`, `m` or `x [km]`.
std::string plainName(std::string word) {
  if (word.starts_with("v_"))
    word.erase(1, 1);
  word.erase(std::min(word.find_first_of("([_/ ,"), word.size()));
  return word == "m" ? "mass" : word;
}

std::vector<std::string> plainNames(const std::vector<std::string>& heading) {
  std::vector<std::string> names;
  for (const std::string& word : heading)
    if (!word.starts_with('(') && !word.starts_with('[')) // A unit, if blanks separate the names.
      names.push_back(plainName(word));
  return names;
}

Layout layoutOf(const Table& table, const std::string& path) {
  std::vector<std::string> names = plainNames(table.heading);
  if (const auto upper = plainNames(table.upperHeading);
      std::ranges::count(names, "vx") == 0 && std::ranges::count(upper, "vx") != 0)
    names = upper; // The lower line gives the units.
  Layout layout;
  if (std::ranges::find_first_of(names, quantities) == names.end()) {
    const std::vector<double>& first = table.rows.front().values;
    const std::size_t labels = !first.empty() && std::isnan(first.front()) ? 1 : 0;
    std::iota(layout.columns.begin(), layout.columns.end(), labels);
    layout.width += labels;
    return layout;
  }

  layout.width = names.size();
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    if (std::ranges::count(names, quantities[i]) != 1)
      throw Error("{}: the heading must name '{}' once; the columns are {}", path, quantities[i],
                  fmt::join(quantities, ", "));
    layout.columns[i] = std::ranges::find(names, quantities[i]) - names.begin();
  }
  return layout;
}

} // namespace

Bodies readBodies(const std::string& path) {
  const Table table = readTable(path, TableKind::Labelled);
  const Layout layout = layoutOf(table, path);
  if (table.rows.size() > mostBodies)
    throw Error("{} has more than the limit of {} bodies", path, mostBodies);
  Bodies bodies;
  for (const Row& row : table.rows) {
    if (row.values.size() != layout.width)
      throw Error("{}:{}: {} cells instead of {}; a body needs {}", path, row.line,
                  row.values.size(), layout.width, fmt::join(quantities, ", "));
    const auto at = [&](std::size_t i) {
      const double value = row.values[layout.columns[i]];
      if (std::isnan(value))
        throw Error("{}:{}: {}, in column {}, is not a number", path, row.line, quantities[i],
                    layout.columns[i] + 1);
      return static_cast<float>(value);
    };
    const Body& body =
        bodies.emplace_back(Body{{at(1), at(2), at(3)}, at(0), {at(4), at(5), at(6)}});
    if (body.mass < 0)
      throw Error("{}:{}: the mass {} is negative; without a heading, the columns are {}", path,
                  row.line, body.mass, fmt::join(quantities, ", "));
    if (std::ranges::any_of(body.position, [](float x) { return std::abs(x) > farthest; }))
      throw Error("{}:{}: positions beyond {} overflow single precision; use larger units", path,
                  row.line, farthest);
  }
  return bodies;
}

std::string formatBodies(const Bodies& bodies) {
  std::string text = fmt::format("{}\n", fmt::join(quantities, ","));
  for (const Body& body : bodies)
    text += fmt::format("{},{},{}\n", body.mass, fmt::join(body.position, ","),
                        fmt::join(body.velocity, ","));
  return text;
}

} // namespace mppasim::apps::nbody
