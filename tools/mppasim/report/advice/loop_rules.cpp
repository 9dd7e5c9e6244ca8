#include "tools/mppasim/report/advice/rules.h"
#include "tools/mppasim/report/analysis/loops.h"
#include "tools/mppasim/report/analysis/retiming.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/format.h>

#include <algorithm>

namespace mppasim::tools {
namespace {

using model::BlockProfile;

/// A byte must be loaded so often for registers to be worth sharing among results.
constexpr double leastReuse = 8;
/// A loop is worth changing if a work-item makes so many turns.
constexpr std::uint64_t leastTurns = 8;
/// The cures do eight times as much at once, so this part of the waste remains.
constexpr double partLeftOver = 0.125;

class LoopRules {
public:
  LoopRules(const trace::Kernel& kernel, std::vector<Advice>& advice)
      : kernel_(kernel), code_(kernel.code), advice_(advice) {
    auto loaded = static_cast<double>(kernel.cost.bytesUsed);
    for (std::size_t block = 0; block < code_.blocks.size(); ++block)
      loaded += static_cast<double>(code_.runs[block] * code_.blocks[block].localBytesRead);
    reuse_ = loaded / std::max(footprintOf(kernel), 1.0);
  }

  void globalSum(const HotLoop& loop) {
    const double cured = cyclesIf(
        loop, [](const BlockProfile& block) { return block.alternatives.withoutMemorySums; });
    const auto storing = std::ranges::find_if(loop.blocks, [&](std::size_t block) {
      return code_.blocks[block].alternatives.withoutMemorySums < code_.blocks[block].cycles;
    });
    if (storing != loop.blocks.end())
      add(loop, cured,
          {.kind = "global-sum",
           .place = code_.locate(code_.blocks[*storing].memorySum),
           .title = "A sum goes through memory in every turn",
           .evidence = "The loop stores to one address in every turn, since other pointers might "
                       "see it.",
           .cure = "Keep the value in a private variable and store it after the loop, or declare "
                   "the kernel's pointers restrict."});
  }

  void spills() {
    double saved = 0;
    double most = 0;
    const BlockProfile* worst = nullptr;
    for (std::size_t index = 0; index < code_.blocks.size(); ++index) {
      const BlockProfile& block = code_.blocks[index];
      const auto cycles = static_cast<double>(code_.runs[index] *
                                              (block.cycles - block.alternatives.withoutSpills));
      saved += cycles;
      if (cycles > most) {
        most = cycles;
        worst = &block;
      }
    }
    if (worst == nullptr)
      return;
    advice_.push_back(
        {.kind = "spills",
         .kernel = kernel_.id,
         .place = worst->loop == BlockProfile::inNoLoop
                      ? kernel_.place
                      : code_.locate(code_.loops[worst->loop].place),
         .title = "The registers run out",
         .evidence = fmt::format("The kernel needs {} registers, and a PE has {}. This code takes "
                                 "{} cycles, and would take {} without spills.",
                                 kernel_.registersNeeded, kernel_.device.registers.count,
                                 worst->cycles, worst->alternatives.withoutSpills),
         .cure = "Keep fewer values live at once: split the loop into passes with fewer sums each, "
                 "or use narrower vectors.",
         .atStake = timeSaved(kernel_, Relief{.computeCycles = saved}),
         .basis = Basis::Schedule});
  }

  /// Each of these cures includes the one after it, so a loop gets only the first that applies.
  void restructure(const HotLoop& loop) {
    if (!loop.isInnermost || loop.turns < leastTurns * code_.runs[0])
      return;
    const auto useful = [](const BlockProfile& block) {
      return std::max<Cycles>(block.alternatives.useful, 1);
    };
    const double interleaved = cyclesIf(loop, useful);
    const double unrolled = cyclesIf(
        loop, [&](const BlockProfile& block) { return std::max(useful(block), block.recurrence); });
    const double arithmetic =
        cyclesIf(loop, [](const BlockProfile& block) { return block.alternatives.arithmetic; });
    const BlockProfile& main = *loop.main;
    if (main.alternatives.withoutSpills < main.cycles)
      return; // More work in a turn would only spill more.

    if (reuse_ >= leastReuse && main.floatOperations != 0 && interleaved >= 1.5 * arithmetic)
      add(loop, arithmetic + partLeftOver * (loop.cycles - arithmetic),
          {.kind = "reuse",
           .title = "The loop loads more than it computes",
           .evidence = fmt::format("Its loads and stores need {} cycles a turn and its arithmetic "
                                   "{}, and the kernel loads each byte about {:.0f} times.",
                                   main.alternatives.useful, main.alternatives.arithmetic, reuse_),
           .cure = "Let each work-item compute a block of results, such as 4 x 4, in private "
                   "variables, so that a value is loaded once and used several times."});
    else if (unrolled >= 1.5 * interleaved)
      add(loop, interleaved + partLeftOver * (loop.cycles - interleaved),
          {.kind = "chain",
           .title = "Each turn of the loop waits for the one before",
           .evidence = fmt::format("A chain of operations takes {} cycles from one turn to the "
                                   "next, and the PE's slots need only {}.",
                                   main.recurrence, useful(main)),
           .cure =
               fmt::format("Run {} independent chains in one turn: partial sums that are added "
                           "after the loop, or several channels in each work-item.",
                           std::max<Cycles>((main.cycles + useful(main) - 1) / useful(main), 2))});
    else if (main.isWholeLoop && loop.cycles >= 1.25 * unrolled)
      add(loop, unrolled + partLeftOver * (loop.cycles - unrolled),
          {.kind = "unroll",
           .title = "A turn of the loop is too short to fill the PE",
           .evidence = fmt::format("Its work needs the slots for {} cycles. The rest is counting, "
                                   "branching and waiting for results.",
                                   useful(main)),
           .cure = "Do the work of 8 turns in one, with all their loads before their stores. Use "
                   "vectors, or fixed offsets from a pointer that you step."});
  }

  /// One piece for all loops, since nested ones need one cure.
  void barriers(std::span<const HotLoop> loops) {
    const Cycles each = kernel_.device.latencies.barrier;
    const auto passedIn = [&](const HotLoop& loop) {
      std::uint64_t passed = 0;
      for (const std::size_t block : loop.blocks)
        passed += code_.runs[block] * (code_.blocks[block].overhead / each);
      return passed;
    };
    std::uint64_t passed = 0;
    for (const HotLoop& loop : loops)
      passed += each == 0 ? 0 : passedIn(loop);
    if (passed < leastTurns * code_.runs[0])
      return;
    advice_.push_back(
        {.kind = "barriers",
         .kernel = kernel_.id,
         .place = std::ranges::max_element(loops, {}, passedIn)->place,
         .title = "There is little work between barriers",
         .evidence = fmt::format(
             "A work-item passes {:.0f} barriers of {} cycles each, which is {} of its cycles.",
             ratio(passed, code_.runs[0]), each, percentText(passed * each, kernel_.computeCycles)),
         .cure = "Exchange 8 or more values at each barrier: work on a tile of elements, and "
                 "reduce or share them all at once.",
         .atStake =
             timeSaved(kernel_, Relief{.computeCycles = (1 - partLeftOver) *
                                                        static_cast<double>(passed * each)})});
  }

  void shortItems() {
    const Cycles start = kernel_.device.latencies.groupStart;
    const auto cycles = static_cast<double>(start * code_.runs[0]);
    const std::uint64_t pes =
        std::uint64_t{kernel_.device.computeUnits} * kernel_.device.pesPerUnit;
    if (partLeftOver * ratio(code_.runs[0], kernel_.launches * pes) < 1)
      return; // Fewer work-items would leave PEs idle.
    advice_.push_back(
        {.kind = "short-items",
         .kernel = kernel_.id,
         .place = kernel_.place,
         .title = "The work-items are too short",
         .evidence = fmt::format("Starting a work-item takes {} of its {:.0f} cycles.", start,
                                 ratio(kernel_.computeCycles, code_.runs[0])),
         .cure =
             "Launch an eighth as many work-items or fewer, and let each loop over its elements.",
         .atStake = timeSaved(kernel_, Relief{.computeCycles = (1 - partLeftOver) * cycles})});
  }

private:
  /// The loop's cycles if each block's schedule took what `cyclesOf` says.
  [[nodiscard]] double cyclesIf(const HotLoop& loop, const auto& cyclesOf) const {
    double cycles = 0;
    for (const std::size_t index : loop.blocks) {
      const BlockProfile& block = code_.blocks[index];
      cycles += static_cast<double>(code_.runs[index]) *
                static_cast<double>(std::min(cyclesOf(block), block.cycles) + block.overhead);
    }
    return cycles;
  }

  void add(const HotLoop& loop, double cured, Advice piece) {
    piece.kernel = kernel_.id;
    if (piece.place.source == 0)
      piece.place = loop.place;
    piece.evidence += fmt::format(" A turn takes {:.3g} cycles, and could take {:.3g}.",
                                  loop.cyclesPerTurn(), cured / static_cast<double>(loop.turns));
    piece.atStake = timeSaved(kernel_, Relief{.computeCycles = loop.cycles - cured});
    piece.basis = Basis::Schedule;
    advice_.push_back(std::move(piece));
  }

  const trace::Kernel& kernel_;
  const trace::Code& code_;
  std::vector<Advice>& advice_;
  double reuse_ = 0;
};

} // namespace

void adviseOnLoops(const trace::Kernel& kernel, std::vector<Advice>& advice) {
  if (kernel.code.blocks.empty() || kernel.code.runs[0] == 0)
    return;
  LoopRules rules(kernel, advice);
  rules.spills();
  rules.shortItems();
  const std::vector<HotLoop> loops = loopsOf(kernel);
  rules.barriers(loops);
  for (const HotLoop& loop : loops) {
    const std::size_t before = advice.size();
    rules.globalSum(loop);
    if (advice.size() == before) // A sum in memory is in the way of the other cures.
      rules.restructure(loop);
  }
}

} // namespace mppasim::tools
