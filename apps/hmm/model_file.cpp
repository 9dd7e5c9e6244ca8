#include "apps/hmm/model_file.h"

#include "apps/common/error.h"
#include "apps/common/numbers.h"
#include "apps/common/text.h"
#include "apps/hmm/reference.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mppasim::apps::hmm {
namespace {

constexpr std::string_view magic = "hmm-model";
constexpr std::size_t formatVersion = 1;

/// Takes a file's lines in order. Each is a keyword and its value.
class ModelReader {
public:
  explicit ModelReader(const std::string& path) : path_(path), lines_(readLines(path)) {
    if (lines_.empty() || !lowerCase(lines_[0].text).starts_with(magic))
      throw Error("{} is not a model: it doesn't start with '{}'", path, magic);
  }

  std::string text(std::string_view keyword) {
    if (next_ == lines_.size())
      throw Error("{} is cut short: expected '{}'", path_, keyword);
    const std::string_view line = lines_[next_++].text;
    const std::string_view found = line.substr(0, line.find_first_of(" \t"));
    if (lowerCase(found) != keyword)
      fail(fmt::format("expected '{}', found '{:.40}'", keyword, found));
    if (found == line)
      fail(fmt::format("'{}' has no value", keyword));
    return std::string(trimmed(line.substr(found.size())));
  }

  void numbers(std::string_view keyword, std::span<float> values) {
    const std::vector<std::string> words = splitWords(text(keyword));
    if (words.size() != values.size())
      fail(fmt::format("'{}' needs {} numbers, found {}", keyword, values.size(), words.size()));
    for (std::size_t i = 0; i < words.size(); ++i)
      values[i] = static_cast<float>(parseNumber(words[i], path_, lines_[next_ - 1].number));
  }

  std::size_t count(std::string_view keyword, std::size_t most) {
    float value = 0;
    numbers(keyword, {&value, 1});
    if (value < 1 || value > static_cast<float>(most) || value != std::floor(value))
      fail(fmt::format("'{}' must be a whole number from 1 to {}", keyword, most));
    return static_cast<std::size_t>(value);
  }

  void probabilities(std::string_view keyword, std::span<float> values) {
    numbers(keyword, values);
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    if (std::ranges::min(values) < 0 || std::abs(sum - 1) > 1e-5)
      fail("probabilities must not be negative, and must add up to 1");
  }

  void covariance(Matrix<float>& matrix) {
    for (std::size_t row = 0; row < matrix.rows; ++row) {
      numbers("covariance", matrix[row]);
      for (std::size_t column = 0; column < row; ++column)
        if (matrix[row][column] != matrix[column][row])
          fail("the covariance is not symmetric");
    }
    if (!isPositiveDefinite(matrix))
      fail("the covariance is not positive definite");
  }

  void expectEnd() {
    if (next_++ != lines_.size())
      fail("the model is already complete before this line");
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw Error("{}:{}: {}", path_, lines_[next_ - 1].number, problem);
  }

private:
  std::string path_;
  std::vector<Line> lines_;
  std::size_t next_ = 0;
};

std::string formatRow(std::string_view keyword, std::span<const float> values) {
  return fmt::format("{} {}\n", keyword, fmt::join(values, " "));
}

} // namespace

void checkWord(const std::string& word) {
  if (word.find('\n') != std::string::npos || trimmed(normalizeText(word)) != word)
    throw Error("the word must be one line, with plain spaces and hyphens, and none of its spaces "
                "at either end");
}

std::string formatModel(const Model& model) {
  std::string text = fmt::format("{} {}\nword {}\nstates {}\ndimensions {}\n", magic, formatVersion,
                                 model.word, model.states(), model.dimensions());
  text += formatRow("prior", model.chain[0]);
  for (std::size_t state = 0; state < model.states(); ++state) {
    text += fmt::format("\n# state {}\n", state + 1);
    text += formatRow("transitions", model.chain[state + 1]);
    text += formatRow("mean", model.means[state]);
    for (std::size_t row = 0; row < model.dimensions(); ++row)
      text += formatRow("covariance", model.covariances[state][row]);
  }
  return text + "\nend model\n";
}

Model readModel(const std::string& path) {
  ModelReader reader(path);
  if (const std::string version = reader.text(magic); version != std::to_string(formatVersion))
    reader.fail(fmt::format("the format has version {:.20}, but this program reads version {}",
                            version, formatVersion));
  std::string word = reader.text("word");
  const std::size_t states = reader.count("states", maxStates);
  Model model(std::move(word), states, reader.count("dimensions", maxDimensions));

  reader.probabilities("prior", model.chain[0]);
  for (std::size_t state = 0; state < states; ++state) {
    reader.probabilities("transitions", model.chain[state + 1]);
    reader.numbers("mean", model.means[state]);
    reader.covariance(model.covariances[state]);
  }
  reader.text("end"); // Without it, a file cut inside its last number would pass.
  reader.expectEnd();
  return model;
}

} // namespace mppasim::apps::hmm
