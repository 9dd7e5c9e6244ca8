#include "apps/microbench/experiments.h"

#include <fmt/format.h>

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

/// The rates are in cycles for one operation.
class CoreExperiments {
public:
  CoreExperiments(Stopwatch& watch, DeviceText& file) : watch_(watch), file_(file) {}

  IssueCosts run() {
    measureIntegers();
    measureFloats();
    measureAccesses();
    measureSharedSlots();
    measureRegisters();
    measureLoops();
    return {alu_, memory_};
  }

private:
  double rate(const char* kernel, double operationsPerTurn) {
    return watch_.cyclesPerTurn({.kernel = kernel, .turns = 512}) / operationsPerTurn;
  }
  double step(const std::string& kernel) { return watch_.cyclesPerStep(kernel); }

  double cost(std::string_view key, double cycles) {
    return file_.measured(key, cycles, 1, highestCost);
  }
  /// A result is ready a pipeline's length after the last cycle in its slot.
  double pipeline(std::string_view key, double latency, double held) {
    return file_.measured(key, latency - held + 1, 1, highestPipeline);
  }
  double slots(std::string_view key, double cyclesPerOperation) {
    return file_.measured(key, slotsFor(cyclesPerOperation), 1, 64);
  }
  /// For a kind of slot that may limit nothing.
  void slotsIf(bool isLimit, std::string_view key, double count) {
    file_.measured(key, isLimit ? count : 0, 0, 64);
  }
  bool trait(std::string_view key, bool isOn) {
    file_.word(key, isOn ? "on" : "off");
    return isOn;
  }

  void measureIntegers() {
    aluRate_ = rate("alu_rate", 8 * 16 * 2);
    aluLatency_ = std::round(step("alu_chain") / 2);
    alu_ = cost("costs.alu", aluRate_ * slots("slots.alu", aluRate_));
    pipeline("pipeline.alu", aluLatency_, alu_);
    const double fullAluRate = rate("full_alu_rate", 8 * 32);
    slotsIf(fullAluRate > 1.1 * aluRate_, "slots.full_alu", alu_ / fullAluRate);
    file_.measured("widths.vector",
                   nearestPowerOfTwo(16 * aluRate_ / rate("vector_rate", 8 * 3 * 2)), 1, 16);

    const double multiplyRate = rate("multiply_rate", 8 * 16);
    floatRate_ = rate("float_rate", 8 * 16);
    multipliers_ = slots("slots.multiply", std::min(multiplyRate, floatRate_));
    const double chain = step("multiply_chain");
    const double multiplyPipeline = pipeline("pipeline.multiply", chain - aluLatency_,
                                             cost("costs.multiply", multiplyRate * multipliers_));
    cost("costs.divide", step("divide_chain") - aluLatency_ - multiplyPipeline + 1);
    combines_ = trait("compiler.combining", step("multiply_add_chain") < chain - 0.5);
  }

  void measureFloats() {
    floatLatency_ = step("float_chain");
    float_ = cost("costs.float", floatRate_ * multipliers_);
    const double floatPipeline = pipeline("pipeline.float", floatLatency_, float_);
    cost("costs.float_divide", step("float_divide_chain") - floatPipeline + 1);
    if (watch_.device().query<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG) != 0)
      cost("costs.double", step("double_chain") - floatPipeline + 1);
    const double madLatency = step("mad_chain");
    slotsIf(madLatency > 1.5 * floatLatency_, "slots.float_add",
            float_ / rate("float_add_rate", 8 * 32));
    for (const char* function : plainMathFunctions)
      cost(fmt::format("math.{}", function), step(fmt::format("{}_chain", function)) - madLatency);
  }

  void measureAccesses() {
    const double loadRate = step("load_rate");
    const double memorySlots = slots("slots.memory", loadRate);
    memory_ = cost("costs.memory", loadRate * memorySlots);
    accessRate_ = memory_ / memorySlots;
    // Without addressing modes, each step of the chain adds its index on an ALU.
    const double loadLatency = step("load_chain") - (combines_ ? 0 : aluLatency_);
    pipeline("pipeline.load", loadLatency, memory_);
    const double width = file_.measured(
        "widths.access", nearestPowerOfTwo(64 * loadRate / step("wide_load_rate")), 1, 64);
    cost("costs.local_atomic", step("local_atomics"));

    // With a second slot, a load goes in the same bundle as the store before it.
    const double inFull = loadLatency + floatLatency_ + (memorySlots > 1 ? 0 : memory_);
    file_.measured("pipeline.store_data", inFull - step("store_chain"), 0, highestPipeline);
    const double wordRate = step("word_vstores");
    if (!trait("compiler.split_vloads", step("byte_vstores") > 1.5 * wordRate))
      file_.measured("costs.unaligned", (wordRate * memorySlots / std::ceil(16 / width)) - memory_,
                     0, highestCost);
  }

  /// A mixture of operations meets a limit if it is slower than each of its kinds alone.
  void measureSharedSlots() {
    constexpr double onAlus = 8 * 26 * 2;
    constexpr double products = 8 * 6 * 2;
    const double mixed = rate("mixed_rate", 1);
    slotsIf(mixed > 1.1 * std::max({onAlus * aluRate_, products * floatRate_, 16 * floatLatency_}),
            "slots.issue", (onAlus * alu_ + products * float_) / mixed);
    const double pair = rate("mads_and_stores", 128);
    slotsIf(pair > 1.2 * std::max(floatRate_, accessRate_), "slots.read_port",
            (float_ + memory_) / pair);
  }

  /// Each sum that has no register costs a load and a store.
  void measureRegisters() {
    constexpr double sums = 160;
    constexpr double temporaries = 3;
    const double overhead = rate("few_sums", 1) - (4 * accessRate_);
    const double many = rate("many_sums", 1);
    const double perSpill = ((rate("more_sums", 1) - many) / 32) - accessRate_;
    const auto held = [&](double cycles) {
      return sums - ((cycles - overhead - (sums * accessRate_)) / perSpill);
    };
    const bool runOut = perSpill > accessRate_ && held(many) < sums - 1;
    file_.measured("registers.count", runOut ? held(many) + temporaries : 0, 0, 4096);
    if (runOut)
      file_.measured("registers.size", held(rate("many_long_sums", 1)) < 0.75 * held(many) ? 4 : 8,
                     4, 8);
  }

  void measureLoops() {
    struct Nest {
      double inner;
      double outer; ///< Beyond its inner turns.
    };
    const auto measure = [&](const char* kernel) {
      const double once = watch_.cyclesPerTurn({.kernel = kernel, .turns = 512, .count = 1});
      const double inner =
          (watch_.cyclesPerTurn({.kernel = kernel, .turns = 512, .count = 9}) - once) / 8;
      return Nest{inner, once - inner};
    };
    const Nest counted = measure("counted_loop");
    const Nest uncounted = measure("uncounted_loop");
    // That loop takes two operations to count, one to compare, and a cycle to branch.
    file_.measured("costs.taken_branch", uncounted.inner - (3 * aluLatency_) - 1, 0, highestCost);
    if (trait("compiler.hardware_loops", counted.inner < (2 * aluLatency_) + 0.5))
      file_.measured("costs.loop_setup", counted.outer - uncounted.outer, 0, highestCost);
    trait("compiler.pipelining", rate("separate_turns", 8) < 0.9 * floatLatency_);
  }

  Stopwatch& watch_;
  DeviceText& file_;
  double alu_ = 0; ///< These three are the cycles for which an operation holds its slot.
  double float_ = 0;
  double memory_ = 0;
  double aluRate_ = 0;
  double floatRate_ = 0;
  double accessRate_ = 0;
  double aluLatency_ = 0;
  double floatLatency_ = 0;
  double multipliers_ = 0;
  bool combines_ = false;
};

} // namespace

IssueCosts measureCore(Stopwatch& watch, DeviceText& file) {
  return CoreExperiments(watch, file).run();
}

std::size_t measureDispatch(Stopwatch& watch, DeviceText& file, IssueCosts issue) {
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

  // A rule that divides only the first dimension gives a column of groups to one unit.
  Run groups{
      .kernel = "alu_chain", .turns = 16, .groups = 2 * std::size_t{watch.device().computeUnits()}};
  const double inRow = watch.cyclesPerTurn(groups);
  groups.isAlongY = true;
  file.word("dispatch.split", watch.cyclesPerTurn(groups) > 1.5 * inRow ? "columns" : "all");
  return pes;
}

} // namespace mppasim::apps::microbench
