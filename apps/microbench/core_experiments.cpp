#include "apps/microbench/experiments.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace mppasim::apps::microbench {
namespace {

constexpr double highestPipeline = 1000;

/// Those that mppasim's library gives to one routine whole, so that its price is all that they
/// cost.
constexpr const char* plainMathFunctions[] = {
    "sin",   "cos",   "tan", "asin", "acos",  "atan", "atan2", "tanh",  "atanh", "exp",  "exp2",
    "exp10", "expm1", "log", "log2", "log10", "pow",  "cbrt",  "hypot", "erf",   "erfc", "lgamma"};

/// A rate only tells a cost divided by the slots, so this is the fewest that explain it.
double slotsFor(double cyclesPerOperation) { return std::max(1 / cyclesPerOperation, 1.0); }

double nearestPowerOfTwo(double value) { return std::exp2(std::round(std::log2(value))); }

} // namespace

IssueCosts measureCore(Stopwatch& watch, DeviceText& file) {
  const auto rate = [&](const char* kernel, double operationsPerTurn) {
    return watch.cyclesPerTurn({.kernel = kernel, .turns = 512}) / operationsPerTurn;
  };
  const auto cost = [&](std::string_view key, double cycles) {
    return file.measured(key, cycles, 1, highestCost);
  };
  // A result is ready a pipeline's length after the last cycle in its slot.
  const auto pipeline = [&](std::string_view key, double latency, double held) {
    return file.measured(key, latency - held + 1, 1, highestPipeline);
  };

  const double aluRate = rate("alu_rate", 8 * 16 * 2);
  const double aluLatency = std::round(watch.cyclesPerStep("alu_chain") / 2);
  const double alu =
      cost("costs.alu", aluRate * file.measured("slots.alu", slotsFor(aluRate), 1, 64));
  pipeline("pipeline.alu", aluLatency, alu);
  file.measured("widths.vector", nearestPowerOfTwo(16 * aluRate / rate("vector_rate", 8 * 4 * 2)),
                1, 16);

  const double multiplyRate = rate("multiply_rate", 8 * 16);
  const double floatRate = rate("float_rate", 8 * 16);
  const double multipliers =
      file.measured("slots.multiply", slotsFor(std::min(multiplyRate, floatRate)), 1, 64);
  const double multiplyPipeline =
      pipeline("pipeline.multiply", watch.cyclesPerStep("multiply_chain") - aluLatency,
               cost("costs.multiply", multiplyRate * multipliers));
  cost("costs.divide", watch.cyclesPerStep("divide_chain") - aluLatency - multiplyPipeline + 1);

  const double floatLatency = watch.cyclesPerStep("float_chain");
  const double floatPipeline =
      pipeline("pipeline.float", floatLatency, cost("costs.float", floatRate * multipliers));
  cost("costs.float_divide", watch.cyclesPerStep("float_divide_chain") - floatPipeline + 1);
  if (watch.device().query<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG) != 0)
    cost("costs.double", watch.cyclesPerStep("double_chain") - floatPipeline + 1);
  for (const char* function : plainMathFunctions)
    cost(fmt::format("math.{}", function),
         watch.cyclesPerStep(fmt::format("{}_chain", function)) - floatLatency);

  const double loadRate = watch.cyclesPerStep("load_rate");
  const double memory =
      cost("costs.memory", loadRate * file.measured("slots.memory", slotsFor(loadRate), 1, 64));
  pipeline("pipeline.load", watch.cyclesPerStep("load_chain") - aluLatency, memory);
  file.measured("widths.access",
                nearestPowerOfTwo(64 * loadRate / watch.cyclesPerStep("wide_load_rate")), 1, 64);
  cost("costs.local_atomic", watch.cyclesPerStep("local_atomics"));
  return {alu, memory};
}

void measureDispatch(Stopwatch& watch, DeviceText& file, IssueCosts issue) {
  // A group takes twice as long once two of its work-items share a PE.
  const auto largestGroup = watch.device().query<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const double alone = watch.cyclesPerStep("alu_chain");
  const std::size_t pes = largestWhere(std::min<std::size_t>(largestGroup, 256), [&](auto size) {
    return watch.cyclesPerStep("alu_chain", size) < 1.5 * alone;
  });
  file.measured("pes_per_unit", static_cast<double>(pes), 1, 256);

  constexpr std::size_t groupsPerUnit = 1024;
  const auto startGroups = [&](std::size_t each) {
    return watch.cycles(
        {.kernel = "nothing", .groups = each * watch.device().computeUnits(), .groupSize = pes});
  };
  const double groupStart =
      file.measured("latencies.group_start",
                    (startGroups(2 * groupsPerUnit) - startGroups(groupsPerUnit)) / groupsPerUnit,
                    0, highestLatency);
  file.measured("latencies.launch_ns", (startGroups(1) - groupStart) / watch.cyclesPerNanosecond(),
                0, highestLatency);
  file.measured("latencies.barrier", watch.cyclesPerStep("barriers", pes) - issue.alu, 0,
                highestLatency);
}

} // namespace mppasim::apps::microbench
