#include "tests/apps/app_fixture.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numbers>
#include <sstream>

namespace mppasim::test {
namespace {

using testing::HasSubstr;

using Numbers = std::vector<double>;

const std::string sampleModel = DATA_FOLDER "/version1.hmm";
const double logTwoPi = std::log(2 * std::numbers::pi);

/// The numbers on all lines of a model that start with `keyword`.
Numbers valuesOf(const std::string& model, const std::string& keyword) {
  Numbers values;
  std::istringstream lines(model);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line.starts_with(keyword) ? line.substr(keyword.size()) : "");
    for (double value = 0; words >> value;)
      values.push_back(value);
  }
  return values;
}

double numberAfter(const std::string& text, const std::string& prefix) {
  const std::size_t start = text.find(prefix);
  return start == std::string::npos ? std::nan("") : std::stod(text.substr(start + prefix.size()));
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

auto isNear(const Numbers& expected) {
  return testing::Pointwise(testing::DoubleNear(1e-4), expected);
}

/// Sums over every path of the sample model through the frames (0, 0), (1, 1) and (1, 2).
struct PathSums {
  static constexpr std::array<std::array<double, 2>, 3> frames = {{{0, 0}, {1, 1}, {1, 2}}};
  double likelihood = 0;
  std::array<std::array<double, 3>, 2> inState{};
  std::array<std::array<double, 2>, 2> moves{};

  PathSums() {
    constexpr std::array prior = {0.75, 0.25};
    constexpr std::array<std::array<double, 2>, 2> transitions = {{{0.5, 0.5}, {0.125, 0.875}}};
    for (unsigned bits = 0; bits < 8; ++bits) {
      const std::array path = {bits & 1, (bits >> 1) & 1, bits >> 2};
      double probability =
          prior[path[0]] * transitions[path[0]][path[1]] * transitions[path[1]][path[2]];
      for (std::size_t t = 0; t < 3; ++t)
        probability *= density(path[t], frames[t][0], frames[t][1]);
      likelihood += probability;
      for (std::size_t t = 0; t < 3; ++t)
        inState[path[t]][t] += probability;
      moves[path[0]][path[1]] += probability;
      moves[path[1]][path[2]] += probability;
    }
  }

  static double density(unsigned state, double x, double y) {
    if (state == 0) // The inverse covariance is ((1, -1), (-1, 2)), of determinant 1.
      return std::exp(-logTwoPi - ((x * x - 2 * x * y + 2 * y * y) / 2));
    return std::exp(-logTwoPi - (((x - 1) * (x - 1) + (y - 2) * (y - 2) / 4) / 2)) / 2;
  }

  [[nodiscard]] double move(unsigned from, unsigned to) const {
    return moves[from][to] / (moves[from][0] + moves[from][1]);
  }

  [[nodiscard]] double mean(unsigned state, unsigned dimension) const {
    const auto& [a, b, c] = inState[state];
    return (a * frames[0][dimension] + b * frames[1][dimension] + c * frames[2][dimension]) /
           (a + b + c);
  }
};

using Hmm = PlatformTest;

INSTANTIATE_TEST_SUITE_P(On, Hmm, platforms(), platformName);

TEST_P(Hmm, OneStepEqualsTheSumOverAllPaths) {
  write("frames", "0 0\n1 1\n1 2\n");
  const PathSums paths;
  for (const char* kernel : {"naive", "tuned"}) {
    const std::string report = succeed({"hmm", "train", "frames", "--from", sampleModel, "-w", "x",
                                        "-o", "model", "--iterations", "1", "--kernel", kernel});
    EXPECT_NEAR(numberAfter(report, "frames: log-likelihood "), std::log(paths.likelihood), 1e-4);
    const std::string model = read("model");
    EXPECT_THAT(valuesOf(model, "prior"), isNear({paths.inState[0][0] / paths.likelihood,
                                                  paths.inState[1][0] / paths.likelihood}));
    EXPECT_THAT(valuesOf(model, "transitions"),
                isNear({paths.move(0, 0), paths.move(0, 1), paths.move(1, 0), paths.move(1, 1)}));
    EXPECT_THAT(valuesOf(model, "mean"),
                isNear({paths.mean(0, 0), paths.mean(0, 1), paths.mean(1, 0), paths.mean(1, 1)}));
  }
}

TEST_P(Hmm, LearnsSeparateClustersAndRecognisesTheirOrder) {
  const std::string low = "1 1\n-1 -1\n1 0\n-1 0\n";
  const std::string high = "12 10\n8 10\n10 11\n10 9\n";
  write("up", low + high);
  write("down", high + low);
  for (const std::string word : {"up", "down"})
    succeed({"hmm", "train", word, "--word", "# " + word + " 'é'", "-o", word + ".hmm", "--states",
             "2", "--ridge", "0.01", "--kernel", "both"});

  const std::string model = read("up.hmm");
  EXPECT_THAT(valuesOf(model, "prior"), isNear({1, 0}));
  EXPECT_THAT(valuesOf(model, "transitions"), isNear({0.75, 0.25, 0, 1}));
  EXPECT_THAT(valuesOf(model, "mean"), isNear({0, 0, 10, 10}));
  // Over all frames the variances are 26.5 and 25.5, and the ridge is a hundredth of each.
  EXPECT_THAT(valuesOf(model, "covariance"), isNear({1.265, 0.5, 0.5, 0.755, 2.265, 0, 0, 0.755}));

  write("a", "9 9\n11 10\n0 1\n");
  write("b", "0 1\n1 0\n0 0\n10 10\n");
  const std::string report =
      succeed({"hmm", "recognise", "-m", "up.hmm", "down.hmm", "-i", "a", "b", "--kernel", "both"});
  EXPECT_THAT(report, HasSubstr("a: # down 'é' ("));
  EXPECT_THAT(report, HasSubstr("b: # up 'é' ("));
}

TEST_P(Hmm, FollowsAStateThatFallsFarBehindAndThenWins) {
  // Neither state leads to the other. The first frame favours the second state by a factor of
  // exp(450), and the 2000 after it, which fill more than a tile, are at the first one's mean.
  std::string model = replaced(readFile(sampleModel), "transitions 0.5 0.5", "transitions 1 0");
  model = replaced(replaced(model, "0.125 0.875", "0 1"), "mean 1 2", "mean 30 0");
  write("model", model);
  std::string frames = "30 0\n";
  for (int t = 0; t < 2000; ++t)
    frames += "0 0\n";
  write("frames", frames);
  const std::string report =
      succeed({"hmm", "recognise", "-m", "model", "-i", "frames", "--kernel", "both"});
  EXPECT_NEAR(numberAfter(report, "(log-likelihood "), std::log(0.75) - 450 - (2001 * logTwoPi),
              0.01);
}

TEST_P(Hmm, TheLikelihoodNeverFallsEvenWithAHeavyRidge) {
  // Adding this ridge to the covariances that already fit would lower the likelihood.
  write("frames", "0 0\n2 1\n-2 -1\n0 1\n1 2\n1 6\n1 -2\n0 2\n2 2\n");
  const std::string report = succeed({"hmm", "train", "frames", "--from", sampleModel, "-w", "x",
                                      "-o", "model", "--ridge", "1", "--iterations", "6"});
  double previous = numberAfter(report, "frames: log-likelihood ");
  for (int i = 1; i <= 6; ++i) {
    const double current = numberAfter(report, fmt::format("iteration {}: log-likelihood ", i));
    EXPECT_GE(current, previous) << i;
    previous = current;
  }
}

TEST_P(Hmm, HandlesMoreStatesThanWorkItemsAndSeveralTiles) {
  EXPECT_THAT(succeed({"hmm", "demo", "--states", "18", "--dimensions", "20", "--frames", "200",
                       "--words", "1", "--utterances", "2", "--iterations", "2", "--topology",
                       "full", "--kernel", "both"}),
              HasSubstr("self-check passed"));
}

using HmmInput = AppTest;

TEST_F(HmmInput, ReadsAndWritesVersion1) {
  write("frames", "0 0\n");
  std::string edited = "\xEF\xBB\xBF";
  for (const char letter : replaced(readFile(sampleModel), "mean 1 2", "  MEAN\t1.0  +2e0 "))
    edited += letter == '\n' ? "\r\n" : std::string(1, letter);
  write("model", edited);
  succeed({"hmm", "train", "frames", "--from", "model", "-o", "model", "-w", "rising tone",
           "--iterations", "0"});
  EXPECT_EQ(read("model"), readFile(sampleModel));
}

TEST_F(HmmInput, RefusesDamagedModels) {
  struct Damage {
    std::string from;
    std::string to;
    std::string cause;
  };
  write("frames", "0 0\n");
  for (const auto& [from, to, cause] : std::vector<Damage>{
           {"hmm-model 1", "1 2", "model is not a model"},
           {"hmm-model 1", "hmm-model 2", "has version 2, but this program reads version 1"},
           {"states 2", "states 65", "model:3: 'states' must be a whole number from 1 to 64"},
           {"0.75 0.25", "0.75 0.5", "model:5: probabilities"},
           {"mean 0 0", "mean 0", "model:9: 'mean' needs 2 numbers, found 1"},
           {"mean 0 0", "", "model:10: expected 'mean'"},
           {"covariance 2 1", "covariance 2 0", "not symmetric"},
           {"covariance 2 1", "covariance 1 1", "not positive definite"},
           {"end model", "", "model is cut short"},
           {"end model", "end model\nmore", "already complete"},
       }) {
    write("model", replaced(readFile(sampleModel), from, to));
    expectFailure({"hmm", "recognise", "-m", "model", "-i", "frames"}, cause);
  }
}

TEST_F(HmmInput, RefusesBadUtterancesAndKeepsTheModel) {
  write("model", "precious");
  write("two", "1 2\n");
  write("three", "1 2 3\n");
  const Words train = {"hmm", "train", "-o", "model"};
  expectFailure(train + Words{"-w", "x", "two", "three"}, "three:1: found 3 features");
  expectFailure(train + Words{"-w", "two\nlines", "two"}, "must be one line");
  expectFailure({"hmm", "train", "-w", "x", "-o", "two", "two"}, "would replace the input");
  expectFailure({"hmm", "recognise", "-m", sampleModel, "-i", "three"}, "frames of 2 features");
}

} // namespace
} // namespace mppasim::test
