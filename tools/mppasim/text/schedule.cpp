#include "tools/mppasim/text/schedule.h"

#include "tools/mppasim/text/figures.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace mppasim::tools {

std::vector<Row> scheduleRows(const model::BlockProfile& block) {
  struct Bundle {
    std::map<std::string, std::vector<std::string>> slots;
    std::set<unsigned> lines;
  };
  std::map<Cycles, Bundle> bundles;
  for (const model::IssuedOperation& operation : block.schedule) {
    // The turns of a pipelined loop overlap, so its operations wrap round.
    Bundle& bundle = bundles[operation.cycle % std::max<Cycles>(block.cycles, 1)];
    bundle.slots[operation.slot].push_back(operation.name);
    bundle.lines.insert(operation.place.line);
  }
  if (bundles.empty())
    return {};

  const Row heading{"cycle", "alu", "multiply", "memory", "branch", "lines"};
  std::vector<Row> rows{heading};
  for (auto& [cycle, bundle] : bundles) {
    Row& row = rows.emplace_back(Row{std::to_string(cycle)});
    for (const std::string& slot : std::span(heading).subspan(1, heading.size() - 2))
      row.push_back(fmt::to_string(fmt::join(bundle.slots[slot], " ")));
    row.push_back(fmt::to_string(fmt::join(bundle.lines, " ")));
  }
  return rows;
}

std::string scheduleText(const model::BlockProfile& block, std::size_t most) {
  std::vector<Row> rows = scheduleRows(block);
  if (rows.empty())
    return "";
  const std::size_t leftOut = rows.size() - 1 - std::min(most, rows.size() - 1);
  rows.resize(rows.size() - leftOut);
  for (Row& row : rows)
    row.insert(row.begin(), "");
  return aligned(rows, "<><<<<<") +
         (leftOut == 0 ? ""
                       : "    ... and " + counted(leftOut, "more cycle", "more cycles") + '\n');
}

} // namespace mppasim::tools
