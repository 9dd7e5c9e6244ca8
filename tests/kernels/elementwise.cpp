#include "tests/kernels/elementwise.h"

#include "tests/support/test_device.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <random>

namespace mppasim::test {
namespace {

using Operands = std::array<Number, 3>;

constexpr std::size_t slotBytes = 8;
constexpr std::size_t commonMultipleOfWidths = 48;
constexpr std::size_t randomSamples = 4000;

template <typename T>
std::pair<std::string, ElementType> describeType(const char* name) {
  using Limits = std::numeric_limits<T>;
  return {name,
          {name, 8 * sizeof(T), !Limits::is_integer, Limits::digits, Limits::min_exponent,
           Limits::lowest(), Limits::max(),
           [](const std::byte* from) -> Number {
             T value{};
             std::memcpy(&value, from, sizeof value);
             return value;
           },
           [](std::byte* to, Number value) {
             const auto converted = static_cast<T>(value);
             std::memcpy(to, &converted, sizeof converted);
           },
           [](Number value) -> Number { return static_cast<T>(value); }}};
}

std::vector<Number> edgeCases(const ElementType& type) {
  std::vector<Number> magnitudes{0, 1, 2, 3, 7, type.highest};
  const auto add = [&](std::initializer_list<Number> more) {
    magnitudes.insert(magnitudes.end(), more);
  };
  if (type.isFloat) {
    const Number epsilon = std::ldexp(1.0L, 1 - type.digits);
    const Number smallestNormal = std::ldexp(1.0L, type.minExponent - 1);
    add({0.25, 0.5, 1.5, 2.5, INFINITY, NAN, smallestNormal, smallestNormal * epsilon});
    add({1 + epsilon, 1 - epsilon / 2, 1 / epsilon - 0.5L, 1 / epsilon + 1});
    add({127.5, 65520, 0x1p31L, 0x1p32L, 0x1p63L, 0x1p64L}); // The ends of other types.
    add({88.722832, 709.7827128, 89.25, 710.25});            // exp and sinh nearly overflow.
    add({35 - 32 * epsilon, 174 + 128 * epsilon});           // tgamma nearly underflows.
  } else {
    const Number half = std::ceil(type.highest / 2);
    add({Number(type.bits), type.highest - 1, -type.lowest, half, half - 1, half + 1,
         std::floor(half / 2) + 61});
  }
  std::vector<Number> cases;
  for (const Number magnitude : magnitudes)
    for (const Number value : {magnitude, -magnitude})
      if (type.isFloat || (value >= type.lowest && value <= type.highest))
        cases.push_back(type.cast(value));
  return cases;
}

/// Half are any bits at all; the others have the magnitudes that programs tend to use.
Number randomValue(const ElementType& type, std::mt19937_64& random) {
  const std::uint64_t bits = random();
  const Number any = type.load(reinterpret_cast<const std::byte*>(&bits));
  if (random() % 2 == 0)
    return std::isnan(any) ? NAN : any;
  if (!type.isFloat)
    return type.cast(std::ldexp(any, -static_cast<int>(random() % type.bits)));
  const Number fraction = std::ldexp(Number(static_cast<std::int64_t>(bits)), -63);
  return type.cast(std::ldexp(fraction, static_cast<int>(random() % 14) - 3));
}

bool isAcceptable(const Expectation& expectation, Number exact, Number actual) {
  const ElementType& type = expectation.type;
  if (!type.isFloat)
    return actual == exact;
  if (std::isnan(exact) || std::isnan(actual))
    return std::isnan(exact) && std::isnan(actual);
  if (expectation.ulps == 0 || exact == 0 || std::isinf(exact))
    return actual == type.cast(exact) && std::signbit(actual) == std::signbit(exact);

  if (std::isinf(actual) && std::fabs(exact) <= type.highest)
    return false;

  // Infinity counts as the number after the highest.
  const Number limit = std::ldexp(1.0L, std::ilogb(type.highest) + 1);
  const Number error = std::clamp(actual, -limit, limit) - std::clamp(exact, -limit, limit);
  const int exponent = std::clamp(std::ilogb(exact) + 1, type.minExponent, std::ilogb(limit));
  return std::fabs(error) <= std::ldexp(Number(expectation.ulps), exponent - type.digits);
}

/// Operands and results each have a column of `rows` slots, packed with their own element size.
std::string elementwiseKernel(const std::array<ElementType, 3>& types,
                              const std::vector<Expectation>& expectations, int width,
                              std::size_t rows) {
  const std::string suffix = width == 1 ? "" : std::to_string(width);
  std::string source = "#define vload(i, p) (p)[i]\n"
                       "#define vstore(value, i, p) (p)[i] = (value)\n"
                       "kernel void evaluate(global ulong* in, global ulong* out) {\n"
                       "  const size_t i = get_global_id(0);\n";
  for (std::size_t k = 0; k < types.size(); ++k)
    source += fmt::format("  const {0}{1} {2} = vload{1}(i, (global {0}*)(in + {3}));\n",
                          types[k].name, suffix, "xyz"[k], k * rows);
  for (std::size_t k = 0; k < expectations.size(); ++k) {
    std::string expression;
    for (const char letter : expectations[k].expression)
      expression += letter == '#' ? suffix : std::string(1, letter);
    source += fmt::format("  vstore{}(({}), i, (global {}*)(out + {}));\n", suffix, expression,
                          expectations[k].type.name, k * rows);
  }
  return source + "}\n";
}

std::size_t offsetInColumns(const ElementType& type, std::size_t column, std::size_t row,
                            std::size_t rows) {
  return column * rows * slotBytes + row * type.bits / 8;
}

std::vector<Operands> sampleOperands(const std::array<ElementType, 3>& types) {
  std::mt19937_64 random(1);
  std::vector<Operands> samples;
  const std::vector<Number> thirds = edgeCases(types[2]);
  for (const Number x : edgeCases(types[0]))
    for (const Number y : edgeCases(types[1]))
      samples.push_back({x, y, thirds[random() % thirds.size()]});
  for (std::size_t n = 0; n < randomSamples || samples.size() % commonMultipleOfWidths != 0; ++n)
    samples.push_back({randomValue(types[0], random), randomValue(types[1], random),
                       randomValue(types[2], random)});
  return samples;
}

} // namespace

const ElementType& typeNamed(const std::string& name) {
  static const std::map<std::string, ElementType> types{
      describeType<cl_char>("char"),   describeType<cl_uchar>("uchar"),
      describeType<cl_short>("short"), describeType<cl_ushort>("ushort"),
      describeType<cl_int>("int"),     describeType<cl_uint>("uint"),
      describeType<cl_long>("long"),   describeType<cl_ulong>("ulong"),
      describeType<float>("float"),    describeType<double>("double")};
  return types.at(name);
}

const ElementType& integerType(int bits, bool isSigned) {
  const std::string name = bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
  return typeNamed(isSigned ? name : "u" + name);
}

void expectOnDevice(const std::array<ElementType, 3>& types,
                    const std::vector<Expectation>& expectations,
                    std::initializer_list<int> widths) {
  const std::vector<Operands> samples = sampleOperands(types);
  const std::size_t rows = samples.size();
  std::vector<std::byte> columns(types.size() * rows * slotBytes);
  for (std::size_t k = 0; k < types.size(); ++k)
    for (std::size_t row = 0; row < rows; ++row)
      types[k].store(&columns[offsetInColumns(types[k], k, row, rows)], samples[row][k]);

  const TestDevice cl;
  const Memory in = cl.buffer(columns);
  std::map<int, std::vector<std::byte>> resultsByWidth;
  for (const int width : widths) {
    const Memory out = cl.bufferOfBytes(expectations.size() * rows * slotBytes);
    cl.run(cl.kernel(elementwiseKernel(types, expectations, width, rows)), {{rows / width}}, in,
           out);
    resultsByWidth[width] = cl.read<std::byte>(out);
  }

  for (std::size_t k = 0; k < expectations.size(); ++k) {
    const Expectation& expectation = expectations[k];
    int reportsLeft = 3;
    for (std::size_t row = 0; row < rows && reportsLeft > 0; ++row) {
      const auto [x, y, z] = samples[row];
      const std::optional<Number> exact = expectation.reference(x, y, z);
      for (const auto& [width, results] : resultsByWidth) {
        const Number actual =
            expectation.type.load(&results[offsetInColumns(expectation.type, k, row, rows)]);
        if (exact && !isAcceptable(expectation, *exact, actual)) {
          ADD_FAILURE() << fmt::format("{} at width {} with x={:.21g} y={:.21g} z={:.21g} gave "
                                       "{:.21g}, not {:.21g}",
                                       expectation.expression, width, x, y, z, actual, *exact);
          --reportsLeft;
          break;
        }
      }
    }
  }
}

} // namespace mppasim::test
