#include "apps/microbench/experiments.h"

namespace mppasim::apps::microbench {
namespace {

/// A time must grow by this factor to count as longer.
constexpr double clearly = 1.2;

/// The hold shows only if so many atomics take longer in turn than one does alone.
void measureHold(Stopwatch& watch, DeviceText& file, std::string_view key, const Run& run) {
  const double alone = watch.cyclesPerStep(run.kernel);
  const double together = watch.cyclesPerTurn(run) / stepsPerTurn;
  if (together > clearly * alone)
    file.measured(key, together / static_cast<double>(run.groups * run.groupSize), 0, highestCost);
}

/// Two PEs store at the same bank if they are less than a stripe apart, or a whole round of the
/// banks. Gives the stripe, or 0 if they never wait for each other.
std::size_t measureBanks(Stopwatch& watch, DeviceText& file, const std::string& table,
                         const char* kernel, std::size_t farthest) {
  const auto cycles = [&](std::size_t pes, std::size_t apart) {
    return watch.cyclesPerTurn(
               {.kernel = kernel, .turns = 64, .strideBytes = apart, .groupSize = pes}) /
           stepsPerTurn;
  };
  const double alone = cycles(1, 0);
  const double together = cycles(2, 0);
  if (together < clearly * alone) {
    file.measured(table + ".banks", 0, 0, 0);
    return 0;
  }
  const auto firstFrom = [&](std::size_t apart, bool collides) {
    while (apart < farthest && (cycles(2, apart) > clearly * alone) != collides)
      apart *= 2;
    return apart;
  };
  const std::size_t stripe = firstFrom(sizeof(cl_uint), false);
  const std::size_t banks = firstFrom(stripe, true) / stripe;
  file.measured(table + ".banks", static_cast<double>(banks), 1, 1024);
  file.measured(table + ".store_cycles", together / 2, 0, highestCost);
  return stripe;
}

} // namespace

void measureContention(Stopwatch& watch, DeviceText& file, std::size_t pes,
                       bool storesReachLevel2) {
  measureHold(watch, file, "atomics.local_hold",
              {.kernel = "local_atomics", .turns = 16, .groupSize = pes});
  measureHold(watch, file, "atomics.global_hold",
              {.kernel = "global_atomics",
               .turns = 4,
               .groups = watch.device().computeUnits(),
               .groupSize = pes});
  if (pes == 1)
    return;
  if (const std::size_t stripe =
          measureBanks(watch, file, "local", "local_stores", watch.tileSize() / 2))
    file.measured("local.interleave", static_cast<double>(stripe), 1, 64 << 20);
  if (storesReachLevel2)
    measureBanks(watch, file, "level2", "global_stores", watch.bufferSize() / 2);
}

} // namespace mppasim::apps::microbench
