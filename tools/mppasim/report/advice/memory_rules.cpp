#include "device_sim/config/memory_words.h"
#include "device_sim/model/unit_clock.h"
#include "tools/mppasim/report/advice/rules.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/format.h>

#include <algorithm>

namespace mppasim::tools {
namespace {

using trace::LineCost;

/// What one rule has found at one line.
struct Symptom {
  trace::SourceLocation place;
  std::vector<trace::Id> buffers;
  LineCost cost; ///< Of those buffers.
  double atStake = 0;
};

class MemoryRules {
public:
  MemoryRules(const trace::Kernel& kernel, std::span<const ShapeUse> shapes,
              std::vector<Advice>& advice)
      : kernel_(kernel), device_(kernel.device), clock_(device_, {}), advice_(advice) {
    for (const ShapeUse& shape : shapes)
      unitLaunches_ += shape.launches * shape.unitsUsed;
  }

  void sharedFetch() {
    const auto stalls = [&](const LineCost& cost, const trace::Buffer&) {
      return isMostOf(cost.sharedFaults, cost.faults()) && !sharesWrites(cost)
                 ? cost.sharedFaults * clock_.missStall()
                 : 0;
    };
    for (const Symptom& found : find(stalls))
      add("shared-fetch", found,
          say("The PEs of a group fetch the same {pages} of {}", namesOf(found)),
          say("{} of {} {faults} fetch a {page} that another PE fetches for the same "
              "work-group. PEs share no {pages}, so each copy crosses the unit's link.",
              found.cost.sharedFaults, found.cost.faults()),
          say("Copy what the group needs into __local memory once, with "
              "async_work_group_copy, or give each work-item whole {pages} ({}) of its own.",
              page()));
  }

  void sharedWrite() {
    const auto stalls = [&](const LineCost& cost, const trace::Buffer&) {
      return sharesWrites(cost) ? cost.sharedFaults * clock_.missStall() +
                                      cost.sharedWriteBacks * clock_.writeBackStall()
                                : 0;
    };
    for (const Symptom& found : find(stalls))
      add("shared-write", found, say("Several PEs write each {page} of {}", namesOf(found)),
          say("{} of {} write-backs are of a {page} that another PE writes for the same "
              "work-group. Each PE fetches the whole {page} and writes it all back.",
              found.cost.sharedWriteBacks, found.cost.writeBacks),
          say("Collect the group's results in __local memory and store them with "
              "async_work_group_copy, or give each work-item whole {pages} ({}) to write.",
              page()));
  }

  /// All of a PE's lines compete for its pages, so this is one piece, at the worst of them.
  void workingSet() {
    const std::vector<Symptom> lines = find([&](const LineCost& cost, const trace::Buffer& buffer) {
      return isMostOf(cost.nearFaults, cost.faults()) && !wastesPrefetches(buffer.cost)
                 ? timeOfFaults(cost, cost.nearFaults)
                 : 0;
    });
    if (lines.empty())
      return;
    Symptom all{std::ranges::max_element(lines, {}, &Symptom::atStake)->place};
    for (const Symptom& line : lines) {
      all.cost += line.cost;
      all.atStake += line.atStake;
      for (const trace::Id buffer : line.buffers)
        if (std::ranges::count(all.buffers, buffer) == 0)
          all.buffers.push_back(buffer);
    }
    const std::uint64_t pages =
        (all.cost.nearDistance + all.cost.nearFaults / 2) / all.cost.nearFaults;
    add("working-set", all,
        say("The working set is just over a PE's {} {pages}", device_.pagesPerPe),
        say("{} of {} {faults} on {} fetch a {page} that has only just been evicted. A PE "
            "goes round about {} {pages}, and drops the oldest before it comes back to it.",
            all.cost.nearFaults, all.cost.faults(), namesOf(all), pages),
        say("Split or tile the loop so that a pass touches at most {} {pages}, pack small "
            "buffers into one, or keep a table in __local memory.",
            device_.pagesPerPe));
  }

  /// Judged by buffer, since one line may fetch the page that others use.
  void stride() {
    const auto isWasteful = [&](const trace::Buffer& buffer) {
      const std::uint64_t fetches = distinctFetches(buffer.cost);
      return buffer.size > device_.pageSize && fetches >= leastFetchesOfStride * unitLaunches_ &&
             buffer.cost.bytesUsed * wasteOfStride < fetches * device_.pageSize;
    };
    const auto stalls = [&](const LineCost& cost, const trace::Buffer& buffer) {
      return isWasteful(buffer) ? timeOfFaults(cost, cost.faults() - refetches(cost)) : 0;
    };
    for (Symptom& found : find(stalls)) {
      LineCost whole;
      for (const trace::Id buffer : found.buffers)
        whole += kernel_.buffers.at(buffer).cost;
      const Bytes used = whole.bytesUsed / distinctFetches(whole);
      found.atStake *= 1 - ratio(used, device_.pageSize);
      add("stride", found, say("The stride through {} wastes most of each {page}", namesOf(found)),
          say("The kernel uses only {} of each {} {page} that a group fetches, and "
              "{} {faults} happen here.",
              bytesText(used), page(), found.cost.faults()),
          "Make a work-item's next access lie beside its last: swap the loops or the dimensions, "
          "or transpose the data. Or gather the elements into __local memory with "
          "async_work_group_strided_copy.");
    }
  }

  void prefetch() {
    const auto stalls = [&](const LineCost& cost, const trace::Buffer& buffer) {
      return isMostOf(cost.sequentialFaults, cost.faults()) && buffer.cost.prefetches == 0
                 ? cost.sequentialFaults * clock_.missStall()
                 : 0;
    };
    // A prefetch only hides a wait. The computing and the traffic remain.
    const Nanoseconds floor =
        std::max(kernel_.time - kernel_.stalled,
                 timeOfTraffic(kernel_, std::max(ratio(unitLaunches_, kernel_.launches), 1.0)));
    const auto hideable = static_cast<double>(kernel_.time - std::min(floor, kernel_.time));
    for (Symptom& found : find(stalls)) {
      found.atStake *= hideable / std::max(static_cast<double>(kernel_.stalled), 1.0);
      add("prefetch", found, say("A prefetch would hide the {faults} on {}", namesOf(found)),
          say("{} of {} {faults} are on the {page} after the one that the PE was using, and "
              "the link has time to spare while the PEs compute.",
              found.cost.sequentialFaults, found.cost.faults()),
          say("On reaching a {page}, call prefetch for the address {} further on.", page()));
    }
  }

  /// The cost shows elsewhere: as traffic in the way of others, and as faults after all.
  void unusedPrefetch() {
    const std::uint64_t fetches = kernel_.counters.pageFaults + kernel_.counters.prefetches;
    for (const trace::Line& line : kernel_.lines) {
      if (!wastesPrefetches(line.cost))
        continue;
      Symptom found{line.place, {}, line.cost};
      for (const auto& [buffer, total] : line.buffers)
        if (total.cost.unusedPrefetches != 0)
          found.buffers.push_back(buffer);
      found.atStake =
          static_cast<double>(kernel_.stalled) * ratio(line.cost.unusedPrefetches, fetches);
      add("unused-prefetch", found,
          say("Prefetched {pages} of {} are dropped unused", namesOf(found)),
          say("{} of {} prefetched {pages} leave the PE before their first use. A prefetch "
              "evicts as a {fault} does, and a PE holds {} {pages}.",
              line.cost.unusedPrefetches, line.cost.prefetches, device_.pagesPerPe),
          say("Prefetch only a {page} or two ahead, and only what this work-item will use before "
              "the next barrier with CLK_GLOBAL_MEM_FENCE."));
    }
  }

  void globalFence() {
    const auto stalls = [&](const LineCost& cost, const trace::Buffer&) {
      return isMostOf(cost.barrierFaults, cost.faults()) ? timeOfFaults(cost, cost.barrierFaults)
                                                         : 0;
    };
    for (const Symptom& found : find(stalls))
      add("global-fence", found, say("Barriers keep emptying the caches of {}", namesOf(found)),
          say("{} of {} {faults} fetch a {page} that the PE held until a barrier with "
              "CLK_GLOBAL_MEM_FENCE.",
              found.cost.barrierFaults, found.cost.faults()),
          "Exchange data through __local memory, and give the barrier only CLK_LOCAL_MEM_FENCE.");
  }

  void globalAtomics() {
    const auto stalls = [&](const LineCost& cost, const trace::Buffer&) {
      return cost.globalAtomics >= leastAtomics * unitLaunches_
                 ? cost.globalAtomics * device_.latencies.nocRoundTrip
                 : 0;
    };
    for (const Symptom& found : find(stalls))
      add("global-atomics", found, say("Atomics on {} wait for the DDR", namesOf(found)),
          say("Each of {} global atomics is a round trip of {} cycles.", found.cost.globalAtomics,
              device_.latencies.nocRoundTrip),
          "Accumulate in private variables or with atomics on __local memory, and update global "
          "memory once for each work-group.");
  }

private:
  static constexpr std::uint64_t wasteOfStride = 8;        ///< Bytes fetched for each one used.
  static constexpr std::uint64_t leastFetchesOfStride = 4; ///< By each unit in each launch.
  static constexpr std::uint64_t leastAtomics = 64;        ///< Likewise.
  static constexpr std::uint64_t partUnused = 4;

  static bool isMostOf(std::uint64_t part, std::uint64_t whole) {
    return part != 0 && 2 * part >= whole;
  }
  static bool sharesWrites(const LineCost& cost) {
    return isMostOf(cost.sharedWriteBacks, cost.writeBacks);
  }
  static bool wastesPrefetches(const LineCost& cost) {
    return cost.unusedPrefetches * partUnused > cost.prefetches;
  }
  /// Faults that other advice explains.
  static std::uint64_t refetches(const LineCost& cost) {
    return cost.nearFaults + cost.barrierFaults;
  }
  /// What is left of the fetches without repeats in one PE and copies in one group.
  static std::uint64_t distinctFetches(const LineCost& cost) {
    const auto unrepeated = static_cast<double>(cost.faults() - refetches(cost));
    return static_cast<std::uint64_t>(unrepeated * (1 - ratio(cost.sharedFaults, cost.faults())));
  }

  /// The stall cycles of some of the faults, with their part of the write-backs.
  [[nodiscard]] Cycles timeOfFaults(const LineCost& cost, std::uint64_t faults) const {
    const Cycles all =
        cost.faults() * clock_.missStall() + cost.writeBacks * clock_.writeBackStall();
    return static_cast<Cycles>(static_cast<double>(all) * ratio(faults, cost.faults()));
  }

  /// `stalls` gives the stall cycles that a rule attributes to a line's use of a buffer.
  [[nodiscard]] std::vector<Symptom> find(const auto& stalls) const {
    std::vector<Symptom> symptoms;
    for (const trace::Line& line : kernel_.lines) {
      Symptom symptom{line.place};
      for (const auto& [buffer, total] : line.buffers) {
        const Cycles cycles = stalls(total.cost, kernel_.buffers.at(buffer));
        if (cycles == 0)
          continue;
        symptom.buffers.push_back(buffer);
        symptom.cost += total.cost;
        symptom.atStake += total.stalledNs * std::min(ratio(cycles, total.cost.stallCycles), 1.0);
      }
      if (!symptom.buffers.empty())
        symptoms.push_back(std::move(symptom));
    }
    return symptoms;
  }

  /// Formats with the device's words for what a PE fetches.
  [[nodiscard]] std::string say(std::string_view format, const auto&... values) const {
    const config::MemoryWords words = config::memoryWords(device_);
    return fmt::format(fmt::runtime(format), values..., fmt::arg("page", words.page),
                       fmt::arg("pages", words.pages), fmt::arg("fault", words.fault),
                       fmt::arg("faults", words.faults));
  }

  [[nodiscard]] std::string page() const { return bytesText(device_.pageSize); }

  [[nodiscard]] std::string namesOf(const Symptom& symptom, std::string_view quote = "'") const {
    std::vector<std::string> names;
    names.reserve(symptom.buffers.size());
    for (const trace::Id buffer : symptom.buffers)
      names.push_back(fmt::format("{0}{1}{0}", quote, kernel_.buffers.at(buffer).name));
    return fmt::to_string(fmt::join(names, ", "));
  }

  void add(std::string_view kind, const Symptom& symptom, const std::string& title,
           const std::string& evidence, const std::string& cure) {
    advice_.push_back({kind, kernel_.id, symptom.place, namesOf(symptom, ""), title, evidence, cure,
                       static_cast<Nanoseconds>(symptom.atStake)});
  }

  const trace::Kernel& kernel_;
  const config::Device& device_;
  model::UnitClock clock_;
  std::vector<Advice>& advice_;
  std::uint64_t unitLaunches_ = 0; ///< The units that a launch used, summed over all.
};

} // namespace

void adviseOnMemory(const trace::Kernel& kernel, std::span<const ShapeUse> shapes,
                    std::vector<Advice>& advice) {
  MemoryRules rules(kernel, shapes, advice);
  rules.sharedFetch();
  rules.workingSet();
  rules.stride();
  rules.prefetch();
  rules.unusedPrefetch();
  rules.sharedWrite();
  rules.globalFence();
  rules.globalAtomics();
}

} // namespace mppasim::tools
