#include "device_sim/config/memory_words.h"
#include "device_sim/model/unit_clock.h"
#include "device_sim/support/text.h"
#include "tools/mppasim/report/advice/rules.h"
#include "tools/mppasim/report/analysis/retiming.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace mppasim::tools {
namespace {

using trace::LineCost;

/// What one rule has found at one line, or at several close together.
struct Symptom {
  trace::SourceLocation place; ///< The line that stalls longest.
  std::set<unsigned> lines;
  std::set<trace::Id> buffers;
  LineCost cost; ///< Of those buffers.
  Relief relief;
  double longestStall = 0;

  void absorb(const Symptom& other) {
    if (lines.empty() || other.longestStall > longestStall)
      std::tie(place, longestStall) = std::tie(other.place, other.longestStall);
    if (other.place.source == place.source)
      lines.insert(other.lines.begin(), other.lines.end());
    buffers.insert(other.buffers.begin(), other.buffers.end());
    cost += other.cost;
    relief += other.relief;
  }
};

using Cause = std::optional<Relief>;

class MemoryRules {
public:
  MemoryRules(const trace::Kernel& kernel, std::vector<Advice>& advice)
      : kernel_(kernel), device_(kernel.device), clock_(device_, {}), advice_(advice) {}

  void sharedFetch() {
    const auto cause = [&](const LineCost& cost, const trace::Buffer&) -> Cause {
      if (!isMostOf(cost.sharedFaults, cost.faults()) || sharesWrites(cost) || isIndirect(cost))
        return {};
      return without(cost.sharedFaults, 0);
    };
    for (const Symptom& found : find(cause))
      add("shared-fetch", found,
          say("The PEs of a group fetch the same {pages} of {}", namesOf(found)),
          say("{} of {} {faults} fetch a {page} that another PE fetches for the same "
              "work-group. PEs share no {pages}, so each fetches its own copy.",
              found.cost.sharedFaults, found.cost.faults()),
          say("Copy what the group needs into __local memory once, with "
              "async_work_group_copy, or give each work-item whole {pages} ({}) of its own.",
              page()));
  }

  void sharedWrite() {
    const auto cause = [&](const LineCost& cost, const trace::Buffer&) {
      return sharesWrites(cost) ? Cause(without(cost.sharedFaults, cost.sharedWriteBacks))
                                : Cause();
    };
    for (const Symptom& found : find(cause))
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
    Symptom all;
    for (const Symptom& line : find([&](const LineCost& cost, const trace::Buffer& buffer) {
           return isMostOf(cost.capacityFaults, cost.faults()) && !isIndirect(cost) &&
                          !wastesPrefetches(buffer.cost)
                      ? Cause(withoutFaults(cost, cost.capacityFaults))
                      : Cause();
         }))
      all.absorb(line);
    if (all.lines.empty() || isIndirect(kernel_.cost))
      return;
    const auto advise = [&](std::uint64_t pages, const std::string& evidence) {
      if (pages <= device_.pagesPerPe)
        return add("working-set", all, say("The {pages} of {} collide in the cache", namesOf(all)),
                   say("A PE goes round about {} {pages} and holds {}, but they fall into few of "
                       "its sets. {}",
                       pages, device_.pagesPerPe, evidence),
                   "Pad the rows so that their length is no power of two, or copy a tile to "
                   "__local memory.");
      add("working-set", all,
          pages <= std::uint64_t{2} * device_.pagesPerPe
              ? say("The working set is just over a PE's {} {pages}", device_.pagesPerPe)
              : say("The working set is far over a PE's {} {pages}", device_.pagesPerPe),
          say("A PE goes round about {} {pages} of {}, and drops each before it comes back to it. "
              "{}",
              pages, namesOf(all), evidence),
          say("Split or tile the loop so that a pass touches at most {} {pages}, pack small "
              "buffers into one, or keep a table in __local memory.",
              device_.pagesPerPe));
    };

    const trace::Experiments& tried = kernel_.experiments;
    if (const results::WhatIf::OtherPages* cliff = findCliff()) {
      advise(cliff->pagesPerPe,
             say("Run again with that many, a launch has {} {faults} in place of {}.",
                 cliff->outcome.faults, tried.unchanged.faults));
      advice_.back().atStake = tried.timeSaved(cliff->outcome);
      advice_.back().basis = Basis::Replay;
    } else if (isMostOf(all.cost.repeatFaults, all.cost.capacityFaults) &&
               2 * kernel_.cost.capacityFaults < kernel_.cost.faults()) {
      add("working-set", all, say("A busy {page} of {} keeps being pushed out", namesOf(all)),
          say("{} of {} {faults} fetch the same {page} as the one before. It leaves in its turn "
              "while others stream by, however often it is used.",
              all.cost.repeatFaults, all.cost.faults()),
          "Copy that data to __local memory or to private variables.");
    } else if (10 * kernel_.cost.nearFaults > 9 * kernel_.cost.capacityFaults) {
      // The distance between two fetches of a page is only known for a small round.
      advise((kernel_.cost.nearDistance + kernel_.cost.nearFaults / 2) / kernel_.cost.nearFaults,
             say("{} of {} {faults} fetch a {page} that has only just been evicted.",
                 all.cost.nearFaults, all.cost.faults()));
    }
  }

  void indirect() {
    const auto cause = [&](const LineCost& cost, const trace::Buffer& buffer) -> Cause {
      if (!isIndirect(cost))
        return {};
      // Even then each unit fetches the buffer once, or its own part of one that is too large.
      const std::uint64_t needed = (fitsLocally(buffer) ? kernel_.unitLaunches : kernel_.launches) *
                                   ((buffer.size + device_.pageSize - 1) / device_.pageSize);
      return withoutFaults(cost, cost.indirectFaults - std::min(needed, cost.indirectFaults));
    };
    for (const Symptom& found : find(cause))
      add("indirect", found, say("Indirect accesses jump about in {}", namesOf(found)),
          say("{} of {} {faults} are at an address that depends on loaded data or on a hash, so "
              "no order of the loops brings them together.",
              found.cost.indirectFaults, found.cost.faults()),
          std::ranges::all_of(found.buffers,
                              [&](trace::Id id) { return fitsLocally(kernel_.buffers.at(id)); })
              ? "The buffer fits in __local memory. Copy it there once for each unit, with as few "
                "work-groups as there are units."
              : say("Sort or bucket the work by its index, so that a work-item stays on one {page} "
                    "({}) for many accesses, or make a pass for each part that fits in __local "
                    "memory.",
                    page()));
  }

  /// Judged by buffer, since one line may fetch the page that others use.
  void stride() {
    const auto cause = [&](const LineCost& cost, const trace::Buffer& buffer) -> Cause {
      const std::uint64_t fetches = distinctFetches(buffer.cost);
      if (isIndirect(cost) || buffer.size <= device_.pageSize ||
          fetches < leastFetchesOfStride * kernel_.unitLaunches ||
          buffer.cost.bytesUsed * wasteOfStride >= fetches * device_.pageSize)
        return {};
      return withoutFaults(cost, cost.faults() - refetches(cost))
          .times(1 - ratio(buffer.cost.bytesUsed, fetches * device_.pageSize));
    };
    for (const Symptom& found : find(cause)) {
      LineCost whole;
      for (const trace::Id buffer : found.buffers)
        whole += kernel_.buffers.at(buffer).cost;
      const Bytes used = whole.bytesUsed / distinctFetches(whole);
      add("stride", found, say("The stride through {} wastes most of each {page}", namesOf(found)),
          say("The kernel uses only {} of each {} {page} that a group fetches, and "
              "{} {faults} happen here.",
              bytesText(used), page(), found.cost.faults()),
          "Make a group's accesses lie side by side: swap the loops or the dimensions, widen the "
          "groups along the rows, or transpose the data. Or gather the elements into __local "
          "memory with async_work_group_strided_copy.");
    }
  }

  void prefetch() {
    const auto cause = [&](const LineCost& cost, const trace::Buffer& buffer) -> Cause {
      if (!isMostOf(cost.sequentialFaults, cost.faults()) || buffer.cost.prefetches != 0)
        return {};
      // A prefetch only hides a wait, and the traffic remains.
      const Cycles hidden =
          clock_.missStall() - std::min(clock_.prefetchStall(), clock_.missStall());
      return Relief{.stallCycles = static_cast<double>(cost.sequentialFaults * hidden),
                    .overlaps = true};
    };
    for (const Symptom& found : find(cause))
      add("prefetch", found, say("A prefetch would hide the {faults} on {}", namesOf(found)),
          say("{} of {} {faults} are on the {page} after the one that the PE was using, and "
              "the link has time to spare while the PEs compute.",
              found.cost.sequentialFaults, found.cost.faults()),
          say("On reaching a {page}, call prefetch for the address {} further on.", page()));
  }

  /// The cost shows elsewhere: as traffic in the way of others, and as faults after all.
  void unusedPrefetch() {
    const auto cause = [&](const LineCost& cost, const trace::Buffer&) {
      return wastesPrefetches(cost) ? Cause(without(cost.unusedPrefetches, 0)) : Cause();
    };
    for (const Symptom& found : find(cause))
      add("unused-prefetch", found,
          say("Prefetched {pages} of {} are dropped unused", namesOf(found)),
          say("{} of {} prefetched {pages} leave the PE before their first use. A prefetch "
              "evicts as a {fault} does, and a PE holds {} {pages}.",
              found.cost.unusedPrefetches, found.cost.prefetches, device_.pagesPerPe),
          say("Prefetch only a {page} or two ahead, and only what this work-item will use before "
              "the next barrier with CLK_GLOBAL_MEM_FENCE."));
  }

  void globalFence() {
    const auto cause = [&](const LineCost& cost, const trace::Buffer&) {
      return isMostOf(cost.barrierFaults, cost.faults())
                 ? Cause(withoutFaults(cost, cost.barrierFaults))
                 : Cause();
    };
    for (const Symptom& found : find(cause))
      add("global-fence", found, say("Barriers keep emptying the caches of {}", namesOf(found)),
          say("{} of {} {faults} fetch a {page} that the PE held until a barrier with "
              "CLK_GLOBAL_MEM_FENCE.",
              found.cost.barrierFaults, found.cost.faults()),
          "Exchange data through __local memory, and give the barrier only CLK_LOCAL_MEM_FENCE.");
  }

  void globalAtomics() {
    const auto cause = [&](const LineCost& cost, const trace::Buffer&) -> Cause {
      if (cost.globalAtomics < leastAtomics * kernel_.unitLaunches)
        return {};
      return Relief{.stallCycles =
                        static_cast<double>(cost.globalAtomics * device_.latencies.nocRoundTrip)};
    };
    for (const Symptom& found : find(cause))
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
  static constexpr unsigned nearby = 4; ///< Lines no further apart share a piece of advice.

  static bool isMostOf(std::uint64_t part, std::uint64_t whole) {
    return part != 0 && 2 * part >= whole;
  }
  static bool sharesWrites(const LineCost& cost) {
    return isMostOf(cost.sharedWriteBacks, cost.writeBacks);
  }
  static bool wastesPrefetches(const LineCost& cost) {
    return cost.unusedPrefetches * partUnused > cost.prefetches;
  }
  static bool isIndirect(const LineCost& cost) {
    return isMostOf(cost.indirectFaults, cost.faults());
  }
  [[nodiscard]] bool fitsLocally(const trace::Buffer& buffer) const {
    return buffer.size <= device_.localMemory;
  }
  /// Faults that other advice explains. A page that others keep pushing out counts in two ways.
  static std::uint64_t refetches(const LineCost& cost) {
    return std::min(std::max(cost.nearFaults + cost.barrierFaults, cost.repeatFaults),
                    cost.faults());
  }
  /// What is left of the fetches without repeats in one PE and copies in one group.
  static std::uint64_t distinctFetches(const LineCost& cost) {
    const auto unrepeated = static_cast<double>(cost.faults() - refetches(cost));
    return static_cast<std::uint64_t>(unrepeated * (1 - ratio(cost.sharedFaults, cost.faults())));
  }

  [[nodiscard]] Relief without(std::uint64_t faults, std::uint64_t writeBacks) const {
    // An outer level serves some of the fetches, and may get a larger block for each of the others.
    const double reachesDdr =
        config::hasOuterLevels(device_)
            ? ratio(kernel_.counters.bytesIn, kernel_.cost.bytesFetched + kernel_.cost.bytesCopied)
            : 1;
    return {.stallCycles = static_cast<double>(faults * clock_.missStall() +
                                               writeBacks * clock_.writeBackStall()),
            .bytesIn = reachesDdr * static_cast<double>(faults * device_.pageSize),
            .bytesOut = static_cast<double>(writeBacks * device_.pageSize)};
  }

  /// Some of the faults, with their part of the write-backs.
  [[nodiscard]] Relief withoutFaults(const LineCost& cost, std::uint64_t faults) const {
    return without(cost.faults(), cost.writeBacks).times(ratio(faults, cost.faults()));
  }

  /// Null if the experiments have found none.
  [[nodiscard]] const results::WhatIf::OtherPages* findCliff() const {
    const trace::Experiments& tried = kernel_.experiments;
    std::uint64_t fewest = tried.unchanged.faults;
    for (const results::WhatIf::OtherPages& point : tried.pages)
      if (point.pageSize == device_.pageSize)
        fewest = std::min(fewest, point.outcome.faults);
    if (tried.timeCovered == 0 || !tried.hasCliff(fewest))
      return nullptr;
    return &*std::ranges::find_if(tried.pages, [&](const results::WhatIf::OtherPages& point) {
      return point.pageSize == device_.pageSize && tried.isPastCliff(point.outcome, fewest);
    });
  }

  /// `cause` gives what a rule's cure would take from a line's use of a buffer, if it applies.
  [[nodiscard]] std::vector<Symptom> find(const auto& cause) const {
    std::map<trace::SourceLocation, Symptom> byLine;
    for (const trace::Line& line : kernel_.lines)
      for (const auto& [buffer, total] : line.buffers)
        if (const Cause relief = cause(total.cost, kernel_.buffers.at(buffer)))
          byLine[line.place].absorb(
              {line.place, {line.place.line}, {buffer}, total.cost, *relief, line.stalledNs});

    std::vector<Symptom> symptoms;
    trace::SourceLocation last;
    for (const auto& [place, symptom] : byLine) {
      if (place.source != last.source || place.line > last.line + nearby)
        symptoms.emplace_back();
      symptoms.back().absorb(symptom);
      last = place;
    }
    return symptoms;
  }

  /// Formats with the device's words for what a PE fetches.
  [[nodiscard]] std::string say(std::string_view format, const auto&... values) const {
    const config::MemoryWords words = config::memoryWords(device_);
    // Newer releases of fmt don't let named fields stand among unnumbered ones.
    std::string worded(format);
    for (const auto& [field, word] :
         {std::pair("{page}", words.page), std::pair("{pages}", words.pages),
          std::pair("{fault}", words.fault), std::pair("{faults}", words.faults)})
      worded = replaced(worded, field, word);
    return fmt::format(fmt::runtime(worded), values...);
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
    std::vector<unsigned> others(symptom.lines.begin(), symptom.lines.end());
    std::erase(others, symptom.place.line);
    advice_.push_back({kind, kernel_.id, symptom.place, others, namesOf(symptom, ""), title,
                       evidence, cure, timeSaved(kernel_, symptom.relief)});
  }

  const trace::Kernel& kernel_;
  const config::Device& device_;
  model::UnitClock clock_;
  std::vector<Advice>& advice_;
};

} // namespace

void adviseOnMemory(const trace::Kernel& kernel, std::vector<Advice>& advice) {
  MemoryRules rules(kernel, advice);
  rules.sharedFetch();
  rules.workingSet();
  rules.indirect();
  rules.stride();
  rules.prefetch();
  rules.unusedPrefetch();
  rules.sharedWrite();
  rules.globalFence();
  rules.globalAtomics();
}

} // namespace mppasim::tools
