#include "tools/mppasim/report/analysis/loops.h"

#include <algorithm>

namespace mppasim::tools {

std::vector<HotLoop> loopsOf(const trace::Kernel& kernel) {
  const trace::Code& code = kernel.code;
  std::vector<HotLoop> loops;
  // The compiler copies a loop when it inlines a function or unrolls a loop around it.
  std::map<std::tuple<trace::SourceLocation, bool, Cycles>, std::size_t> copies;
  std::vector<std::size_t> places;
  for (const model::LoopProfile& loop : code.loops) {
    const auto [known, isNew] = copies.try_emplace(
        {code.locate(loop.place), loop.isInnermost, code.blocks[loop.header].cycles}, loops.size());
    if (isNew)
      loops.push_back({code.locate(loop.place), loop.isInnermost});
    loops[known->second].turns += code.runs[loop.header];
    places.push_back(known->second);
  }

  const double nsPerCycle = kernel.nsPerCycle();
  std::vector<double> mostOfABlock(loops.size(), -1);
  for (std::size_t index = 0; index < code.blocks.size(); ++index) {
    const model::BlockProfile& block = code.blocks[index];
    if (block.loop == model::BlockProfile::inNoLoop)
      continue;
    const std::size_t place = places[block.loop];
    HotLoop& loop = loops[place];
    const double cycles =
        static_cast<double>(code.runs[index]) * static_cast<double>(block.cycles + block.overhead);
    loop.blocks.push_back(index);
    loop.cycles += cycles;
    loop.computeNs += nsPerCycle * cycles;
    if (cycles > mostOfABlock[place]) {
      mostOfABlock[place] = cycles;
      loop.main = &block;
    }
  }
  std::erase_if(loops, [](const HotLoop& loop) { return loop.turns == 0 || loop.cycles == 0; });
  std::ranges::sort(
      loops, {}, [](const HotLoop& loop) { return std::pair(-loop.cycles, loop.blocks.front()); });
  return loops;
}

} // namespace mppasim::tools
