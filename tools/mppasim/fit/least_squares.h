// Finds the whole numbers at which a costly function comes closest to zero.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace mppasim::tools {

struct Unknown {
  std::uint64_t value = 0;
  std::uint64_t least = 0;
  std::uint64_t most = 0;
  bool hasEffect = false; ///< Whether the search has seen a residual depend on it.
};

using Residuals = std::vector<double>;
using ResidualFunction = std::function<Residuals(std::span<const Unknown>)>;

/// Lowers the sum of the squared residuals, starting from the given values. A round calls the
/// function once for each unknown and a few times more. It never gives worse values than it got.
std::vector<Unknown> minimize(std::vector<Unknown> unknowns, const ResidualFunction& residualsAt,
                              unsigned mostRounds);

} // namespace mppasim::tools
