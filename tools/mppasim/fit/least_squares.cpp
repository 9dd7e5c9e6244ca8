// The Gauss-Newton method with a trust region.
//
// Each call of the function runs all of a table's programs, so calls are what counts. A round
// measures how the residuals change with each unknown, solves the linear problem that this gives,
// and tries the solution. Steps are taken in the logarithms of the unknowns: a latency of 20 cycles
// and a bandwidth of 10^10 bytes a second are then alike, and neither can become negative. No step
// changes a value by more than a certain factor, which shrinks until the step is an improvement.
#include "tools/mppasim/fit/least_squares.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mppasim::tools {
namespace {

/// Large enough to get over the steps that rounding to whole cycles puts into a time.
constexpr double probeStep = 0.15;
constexpr double widestStep = 1.5;
constexpr double narrowestStep = 0.05;
/// A round that leaves more than this part of the error is the last.
constexpr double littleGain = 0.95;

double dot(const Residuals& a, const Residuals& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double logOf(std::uint64_t value) { return std::log1p(static_cast<double>(value)); }

std::uint64_t moved(const Unknown& unknown, double step) {
  const double value = std::round(std::expm1(logOf(unknown.value) + step));
  return static_cast<std::uint64_t>(
      std::clamp(value, static_cast<double>(unknown.least), static_cast<double>(unknown.most)));
}

/// How the residuals change with the logarithm of one unknown.
Residuals slopesOf(std::vector<Unknown> unknowns, std::size_t index, const Residuals& here,
                   const ResidualFunction& residualsAt) {
  Unknown& unknown = unknowns[index];
  const double before = logOf(unknown.value);
  unknown.value = unknown.value < unknown.most
                      ? std::max(unknown.value + 1, moved(unknown, probeStep))
                      : std::min(unknown.value - 1, moved(unknown, -probeStep));
  Residuals slopes = residualsAt(unknowns);
  for (std::size_t i = 0; i < slopes.size(); ++i)
    slopes[i] = (slopes[i] - here[i]) / (logOf(unknown.value) - before);
  return slopes;
}

/// Solves the linear problem by coordinate descent, which makes the bounds on a step trivial.
std::vector<Unknown> bestWithin(double radius, std::vector<Unknown> unknowns,
                                std::span<const Residuals> slopes, Residuals residuals) {
  constexpr unsigned sweeps = 2000;
  std::vector<double> steps(unknowns.size());
  for (std::size_t turn = 0; turn < sweeps * steps.size(); ++turn) {
    const std::size_t k = turn % steps.size();
    const double weight = dot(slopes[k], slopes[k]);
    if (weight == 0)
      continue;
    const double here = logOf(unknowns[k].value);
    const double step = std::clamp(steps[k] - dot(slopes[k], residuals) / weight,
                                   std::max(-radius, logOf(unknowns[k].least) - here),
                                   std::min(radius, logOf(unknowns[k].most) - here));
    for (std::size_t i = 0; i < residuals.size(); ++i)
      residuals[i] += slopes[k][i] * (step - steps[k]);
    steps[k] = step;
  }
  for (std::size_t k = 0; k < steps.size(); ++k)
    unknowns[k].value = moved(unknowns[k], steps[k]);
  return unknowns;
}

} // namespace

std::vector<Unknown> minimize(std::vector<Unknown> unknowns, const ResidualFunction& residualsAt,
                              unsigned mostRounds) {
  Residuals residuals = residualsAt(unknowns);
  for (unsigned round = 0; round < mostRounds; ++round) {
    std::vector<Residuals> slopes;
    for (std::size_t k = 0; k < unknowns.size(); ++k) {
      slopes.push_back(slopesOf(unknowns, k, residuals, residualsAt));
      unknowns[k].hasEffect |= dot(slopes[k], slopes[k]) != 0;
    }
    const double before = dot(residuals, residuals);
    for (int tries = 0; widestStep / std::pow(3, tries) >= narrowestStep; ++tries) {
      std::vector<Unknown> tried =
          bestWithin(widestStep / std::pow(3, tries), unknowns, slopes, residuals);
      if (Residuals there = residualsAt(tried); dot(there, there) < before) {
        unknowns = std::move(tried);
        residuals = std::move(there);
        break;
      }
    }
    if (dot(residuals, residuals) >= littleGain * before)
      break;
  }
  return unknowns;
}

} // namespace mppasim::tools
