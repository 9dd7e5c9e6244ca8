#include "tests/device_sim/exec/random_kernel.h"

#include "tests/device_sim/exec/random_grammar.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <random>
#include <utility>

namespace mppasim::test {
namespace {

using grammar::Pattern;

/// The standard fixes what mt19937 gives, but not what its distributions make of that.
class Dice {
public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}

  std::uint32_t any() { return static_cast<std::uint32_t>(engine_()); }
  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(any() % limit); }
  bool chance(unsigned percent) { return below(100) < percent; }
  const auto& pick(const auto& choices) { return choices[below(std::size(choices))]; }

  Words words(std::size_t count) {
    Words words(count);
    for (std::uint32_t& word : words)
      word = any();
    return words;
  }

private:
  std::mt19937 engine_;
};

std::size_t product(const std::vector<std::size_t>& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies());
}

Range randomRange(Dice& dice, unsigned largestGroup) {
  constexpr std::size_t mostItems = 2048;
  const unsigned dimensions = 1 + dice.below(3);
  const bool fillsTheGroup = dice.chance(50);
  const bool hasOffset = dice.chance(40);
  Range range;
  for (unsigned i = 0; i < dimensions; ++i) {
    const std::size_t room = largestGroup / product(range.local);
    if (!fillsTheGroup)
      range.local.push_back(1 + dice.below(room));
    else
      range.local.push_back(i + 1 == dimensions ? room
                                                : std::max<std::size_t>(room >> dice.below(4), 1));
    range.offset.push_back(hasOffset ? dice.below(40) : 0);
  }
  std::size_t roomForGroups = mostItems / product(range.local);
  for (unsigned i = 0; i < dimensions; ++i) {
    const std::size_t groups =
        1 + dice.below(std::min<std::size_t>(roomForGroups, i == 0 ? 40 : 3));
    roomForGroups /= groups;
    range.global.push_back(range.local[i] * groups);
  }
  return range;
}

/// What a piece of code may do at its place.
struct Scope {
  /// All work-items of the group get here together, so barriers are allowed. Nothing that only
  /// some of them run may jump to a place that is collective.
  bool collective = false;
  bool uniformValues = false; ///< Expressions and conditions must be the same across the group.
  unsigned blockDepth = 3;
  unsigned expressionDepth = 2;
  std::vector<std::string> jumps;
  std::vector<std::string> uniformCounters;
  std::vector<std::string> counters;

  [[nodiscard]] Scope divergent() const {
    Scope scope = *this;
    if (std::exchange(scope.collective, false))
      scope.jumps.clear();
    return scope;
  }
  [[nodiscard]] Scope uniform() const {
    Scope scope = *this;
    scope.uniformValues = true;
    return scope;
  }
  [[nodiscard]] Scope withJumps(std::initializer_list<std::string> more) const {
    Scope scope = *this;
    scope.jumps.insert(scope.jumps.end(), more);
    return scope;
  }
  [[nodiscard]] Scope operand() const {
    Scope scope = *this;
    scope.expressionDepth -= scope.expressionDepth > 0 ? 1 : 0;
    return scope;
  }
};

class KernelWriter {
public:
  KernelWriter(Dice& dice, std::string name, bool withFaults)
      : dice_(dice), name_(std::move(name)), withFaults_(withFaults) {}

  std::string write(std::size_t groupSize) {
    const bool hasBarriers = dice_.chance(50);
    std::string text = expand(grammar::types, {});
    if (dice_.chance(40))
      text += helper(hasBarriers && dice_.chance(30));

    text += "kernel void " + name_ + '(' + std::string(grammar::parameters) + ") {\n";
    text += "local uint tile[" + std::to_string(groupSize) + "], sums[4];";
    text += prologue() + "tile[lid] = v1;\n";
    returnPattern_ = "{\nout[id] = $v + $k;\nreturn;\n}";
    hasSums_ = hasBarriers && dice_.chance(30);
    if (hasSums_)
      text += "if (lid == 0) sums[0] = sums[1] = sums[2] = sums[3] = 0;\n"
              "barrier(CLK_LOCAL_MEM_FENCE);\n";
    if (hasBarriers)
      text += statements(Scope{.collective = true}.withJumps({"$r"}), 8);
    if (std::exchange(hasSums_, false))
      text += "barrier(CLK_LOCAL_MEM_FENCE);\nv0 += sums[lid & 3];\n";
    text += statements(Scope{}.withJumps({"$r"}), hasBarriers ? 4 : 12);
    return text + "out[id] = " + digest() + ";\n}\n";
  }

private:
  std::string helper(bool collective) {
    std::string text = dice_.chance(50) ? "__attribute__((noinline)) " : "";
    text += "uint " + name_ + "_helper(" + std::string(grammar::parameters) +
            ", local uint* tile, uint given, uint* result) {";
    text += prologue() + "v2 += given;\n*result += v1;\n";
    returnPattern_ = "return $e;";
    text += statements(Scope{.collective = collective, .blockDepth = 2}.withJumps({"$r"}), 4);
    helperIsCollective_ = collective;
    return text + "return " + digest() + ";\n}\n";
  }

  std::string prologue() {
    const std::uint32_t first = dice_.below(std::size(grammar::families));
    families_.clear();
    for (std::uint32_t count = dice_.below(3); count > 0; --count)
      families_.push_back(&grammar::families[(first + count * 3) % std::size(grammar::families)]);

    std::string text = expand(grammar::variables, {});
    for (const grammar::Family* family : families_)
      text += expand(family->declarations, {}) + '\n';
    return text;
  }

  [[nodiscard]] std::string digest() const {
    std::string text = "v0 + v1 * 3u + v2 * 5u + v3 * 7u + u0 + u1 + tile[lid]";
    for (const grammar::Family* family : families_)
      text += " + " + std::string(family->digest);
    return text;
  }

  /// About `budget` statements, counting those inside others.
  std::string statements(const Scope& scope, int budget) {
    std::string text;
    for (budget_ = budget; budget_ > 0;)
      text += statement(scope) + '\n';
    return text;
  }

  std::string block(Scope scope) {
    scope.uniformValues = false;
    --scope.blockDepth;
    std::string text = statement(scope) + '\n';
    while (budget_ > 0 && dice_.chance(55))
      text += statement(scope) + '\n';
    return text;
  }

  std::string statement(const Scope& scope) {
    --budget_;
    if (scope.blockDepth > 0 && budget_ > 0 && dice_.chance(45))
      return control(scope);
    if (!scope.jumps.empty() && dice_.chance(5 + 6 * scope.jumps.size())) {
      // Returns are rarely taken, so that the code after them still runs.
      const std::string& jump = dice_.pick(scope.jumps);
      const std::string guarded = (jump == "$r" ? "if ($c && $c) " : "if ($c) ") + jump;
      return expand(guarded, scope.collective || dice_.chance(25) ? scope.uniform() : scope);
    }
    if (withFaults_ && dice_.chance(50))
      return expand(
          "{\nuint got = 0;\n" + std::string(dice_.pick(grammar::faults)) +
              "\natomic_add(counters + 56, got * (2 * id + 1));\nif (got & 1) $v ^= got;\n}",
          scope.divergent());
    if (scope.collective && dice_.chance(55))
      return expand(dice_.pick(grammar::collectives), scope);
    if (helperIsCollective_ && (scope.collective || !*helperIsCollective_) && dice_.chance(15))
      return expand("{\nuint got = @_helper(out, spare, a, b, edge, table, counters, staged, n, "
                    "tile, $e, &$v);\n$v ^= got;\n}",
                    scope);
    if (hasSums_ && dice_.chance(25))
      return expand(dice_.pick(grammar::localAtomics), scope);
    if (dice_.chance(8))
      return expand(dice_.pick(grammar::atomics), scope);
    if (!families_.empty() && dice_.chance(45))
      return expand(dice_.pick(dice_.pick(families_)->statements), scope);
    return expand(dice_.pick(grammar::assignments), scope);
  }

  std::string control(const Scope& scope) {
    const bool uniform = dice_.chance(scope.collective ? 65 : 30);
    const Scope inner = uniform && dice_.chance(80) ? scope : scope.divergent();
    return expand(dice_.pick(grammar::controls), uniform ? inner.uniform() : inner);
  }

  std::string expression(const Scope& scope) {
    if (scope.expressionDepth > 0 && dice_.chance(50))
      return expand(dice_.pick(grammar::operations), scope.operand());
    const bool uniform = scope.uniformValues || dice_.chance(20);
    const std::vector<std::string>& counters = uniform ? scope.uniformCounters : scope.counters;
    if (!counters.empty() && dice_.chance(30))
      return dice_.pick(counters);
    if (uniform)
      return expand(dice_.pick(grammar::uniformValues), scope);
    if (scope.expressionDepth == 0)
      return expand("$v", scope);
    if (!families_.empty() && dice_.chance(25))
      return expand(dice_.pick(dice_.pick(families_)->values), scope.operand());
    return expand(dice_.pick(grammar::varyingValues), scope.operand());
  }

  std::string condition(const Scope& scope) {
    return expand(scope.uniformValues ? dice_.pick(grammar::uniformConditions)
                                      : dice_.pick(grammar::varyingConditions),
                  scope.operand());
  }

  std::string loopBody(Scope scope, const std::string& number) {
    (scope.uniformValues ? scope.uniformCounters : scope.counters).push_back('i' + number);
    return block(scope.withJumps({"break;", "continue;"}));
  }

  std::string placeholder(char letter, const Scope& scope, const std::string& number) {
    switch (letter) {
    case 'e': return expression(scope);
    case 'u': return expression(scope.uniform());
    case 'c': return condition(scope);
    case 'i': return expand(dice_.pick(grammar::indices), scope.operand());
    case 'p': return expand(dice_.pick(grammar::inputs), scope.operand());
    case 'o': return expand(dice_.pick(grammar::ownWords), scope);
    case 'r': return expand(returnPattern_, scope);
    case 'v': return 'v' + std::to_string(dice_.below(4));
    case 'n': return std::to_string(1 + dice_.below(7)) + 'u';
    case 'k':
      return dice_.chance(50) ? std::string(dice_.pick(grammar::constants))
                              : std::to_string(dice_.any()) + 'u';
    case 'b': return block(scope);
    case 'l': return loopBody(scope, number);
    case 'w': return block(scope.withJumps({"break;"}));
    case 'g': return block(scope.withJumps({"goto end" + number + ';'}));
    default: throw std::logic_error(std::string("no placeholder $") + letter);
    }
  }

  std::string expand(Pattern pattern, const Scope& scope) {
    const std::string number = pattern.find('#') == Pattern::npos ? "" : std::to_string(++numbers_);
    std::string text;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      switch (pattern[at]) {
      case '$': text += placeholder(pattern[++at], scope, number); break;
      case '#': text += number; break;
      case '@': text += name_; break;
      default: text += pattern[at];
      }
    }
    return text;
  }

  Dice& dice_;
  std::string name_;
  bool withFaults_;
  std::vector<const grammar::Family*> families_; ///< Those of the function being written.
  Pattern returnPattern_;
  std::optional<bool> helperIsCollective_; ///< Empty while there is no helper to call.
  bool hasSums_ = false;
  int budget_ = 0;
  unsigned numbers_ = 0;
};

std::string indented(std::string_view source) {
  std::string text;
  std::ptrdiff_t depth = 0;
  while (!source.empty()) {
    const std::string_view line = source.substr(0, source.find('\n') + 1);
    source.remove_prefix(line.size());
    text.append(2 * static_cast<std::size_t>(depth - (line.starts_with('}') ? 1 : 0)), ' ') += line;
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
  }
  return text;
}

} // namespace

KernelCall standardCall(const std::string& kernel, const Range& range, std::uint32_t seed) {
  constexpr std::size_t inputWords = 8256;
  // Aligned as sub-buffers must be, but not on the larger pages.
  constexpr std::size_t originWords = 288;
  Dice dice(seed);
  const std::size_t total = product(range.global);
  const auto n = static_cast<std::uint32_t>(total - total / 4);
  KernelCall call{kernel,
                  range,
                  {dice.words(20 * total), dice.words(total), dice.words(originWords + inputWords),
                   dice.words(inputWords), dice.words(n), dice.words(256), dice.words(64),
                   Local{4 * std::max<std::size_t>(product(range.local), 16)}, n}};
  if (dice.chance(25))
    call.arguments[3] = SubBuffer{2, 4 * originWords, 4 * inputWords};
  return call;
}

RandomKernel randomKernel(std::uint32_t seed, unsigned largestGroup, bool withFaults) {
  Dice dice(seed);
  const std::string name = "seed" + std::to_string(seed);
  const Range range = randomRange(dice, largestGroup);
  const std::string source = KernelWriter(dice, name, withFaults).write(product(range.local));
  return {indented(source), standardCall(name, range, dice.any())};
}

} // namespace mppasim::test
