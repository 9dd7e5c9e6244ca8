#include "tools/mppasim/report/comparison.h"

#include "device_sim/config/device_file.h"
#include "device_sim/config/memory_words.h"
#include "device_sim/support/text.h"
#include "tools/mppasim/report/terminal.h"
#include "tools/mppasim/text/figures.h"
#include "tools/mppasim/text/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace mppasim::tools {
namespace {

constexpr std::array sideNames{'A', 'B'};

/// Finds the entry that `key` names, or adds one.
template <typename Key, typename Entry>
Entry& entryFor(const Key& key, std::map<Key, std::size_t>& places, std::vector<Entry>& entries) {
  const auto [place, isNew] = places.try_emplace(key, entries.size());
  return isNew ? entries.emplace_back() : entries[place->second];
}

std::set<std::string> kernelsOnlyIn(const trace::TraceFile& trace, const trace::TraceFile& other) {
  std::set<std::string> names;
  for (const trace::Kernel& kernel : trace.kernels())
    names.insert(kernel.name);
  for (const trace::Kernel& kernel : other.kernels())
    names.erase(kernel.name);
  return names;
}

/// Its two names, if each trace has just one kernel that the other lacks.
std::optional<std::array<std::string, 2>> renamedKernel(const trace::TraceFile& a,
                                                        const trace::TraceFile& b) {
  const std::set<std::string> before = kernelsOnlyIn(a, b);
  const std::set<std::string> after = kernelsOnlyIn(b, a);
  if (before.size() != 1 || after.size() != 1)
    return std::nullopt;
  return std::array{*before.begin(), *after.begin()};
}

} // namespace

void Comparison::Entry::add(std::size_t side, const Figures& figures) {
  const Figures before = of(side);
  sides[side] = {before.time + figures.time, before.faults + figures.faults,
                 before.launches + figures.launches};
}

double Comparison::Entry::growthInPercent() const {
  const auto before = static_cast<double>(of(0).time);
  return of(0).time == of(1).time ? 0 : 100 * (static_cast<double>(of(1).time) - before) / before;
}

Comparison::Comparison(const trace::TraceFile& a, const trace::TraceFile& b) : traces_{&a, &b} {
  const auto renaming = renamedKernel(a, b);
  hasComputing_ = a.hasCode() && b.hasCode();
  std::map<std::string, std::size_t> kernelPlaces;
  std::map<std::pair<std::string, std::string>, std::size_t> linePlaces;
  for (std::size_t side = 0; side < traces_.size(); ++side) {
    const trace::TraceFile& trace = *traces_[side];
    for (const trace::Kernel& kernel : trace.kernels()) {
      const Figures figures{kernel.time, kernel.counters.pageFaults, kernel.launches};
      const bool isRenamed = renaming && kernel.name == (*renaming)[side];
      const std::string name =
          isRenamed ? fmt::format("{} -> {}", (*renaming)[0], (*renaming)[1]) : kernel.name;
      Entry& whole = entryFor(name, kernelPlaces, kernels_);
      whole.kernel = printable(name);
      whole.add(side, figures);
      all_.add(side, figures);

      for (const trace::Line& line : kernel.lines) {
        const trace::Source& source = trace.source(line.place.source);
        const std::string number = fmt::format("{}:{}", source.name(), line.place.line);
        const std::string text(trimmed(source.line(line.place.line)));
        Entry& part = entryFor({name, text.empty() ? number : text}, linePlaces, lines_);
        part = {whole.kernel, placeText(trace, line.place), number, excerptOf(trace, line.place),
                part.sides};
        const double time = line.stalledNs + (hasComputing_ ? line.computeNs : 0);
        part.add(side, {static_cast<Nanoseconds>(std::llround(time)), line.cost.faults()});
      }
    }
  }

  joinEditedLines();
  std::erase_if(lines_, [](const Entry& line) { return line.of(0) == line.of(1); });
  for (std::vector<Entry>* entries : {&kernels_, &lines_})
    std::ranges::sort(*entries, {}, [](const Entry& entry) {
      const auto [least, most] = std::minmax({entry.of(0).time, entry.of(1).time});
      return std::tuple(~(most - least), ~most, entry.kernel, entry.place);
    });
}

void Comparison::joinEditedLines() {
  std::map<std::pair<std::string, std::string>, Entry*> gone;
  for (Entry& line : lines_)
    if (!line.sides[1])
      gone[{line.kernel, line.number}] = &line;
  for (Entry& line : lines_)
    if (const auto old = gone.find({line.kernel, line.number});
        line.sides[1] && !line.sides[0] && old != gone.end())
      std::swap(line.sides[0], old->second->sides[0]);
}

std::string Comparison::table(std::span<const Entry> entries, bool areLines) const {
  const std::string faults(config::memoryWords(traces_[1]->run().device).faults);
  const std::string time = areLines && !hasComputing_ ? "stalled" : "time";
  std::vector<Row> rows{
      {"kernel", time + " A", time + " B", "change", faults + " A", faults + " B"}};
  if (areLines)
    rows[0].emplace_back("line");
  else
    rows[0].insert(rows[0].end(), {"launches A", "launches B"});

  for (const Entry& entry : entries) {
    Row& row = rows.emplace_back(Row{entry.kernel});
    const auto addBoth = [&](const auto& textOf) {
      for (const std::optional<Figures>& side : entry.sides)
        row.push_back(side ? textOf(*side) : "-");
    };
    addBoth([](const Figures& side) { return timeText(side.time); });
    if (const double growth = entry.growthInPercent(); !entry.sides[1])
      row.emplace_back("gone");
    else if (!std::isfinite(growth))
      row.emplace_back("new");
    else
      row.push_back(growth == 0 ? "0%" : fmt::format("{:+.1f}%", growth));
    addBoth([](const Figures& side) { return std::to_string(side.faults); });
    if (areLines)
      row.push_back(entry.place + (entry.text.empty() ? "" : " | " + entry.text));
    else
      addBoth([](const Figures& side) { return std::to_string(side.launches); });
  }
  return aligned(rows, areLines ? "<>>>>><" : "<>>>>>>>");
}

std::string Comparison::text(unsigned top) const {
  std::string text;
  for (std::size_t side = 0; side < traces_.size(); ++side) {
    const trace::TraceFile& trace = *traces_[side];
    text += fmt::format("{}: {}, {} from start to end on {}\n", sideNames[side],
                        printable(trace.database().path().string()),
                        timeText(trace.activity().elapsed), printable(trace.run().device.name));
    if (!trace.run().isWhole())
      text += paragraph("   ", trace.caveats().front());
  }
  if (config::DeviceFile(traces_[0]->run().device).text() !=
      config::DeviceFile(traces_[1]->run().device).text())
    text += "The two devices differ.\n";
  if (traces_[0]->run().modelVersion != traces_[1]->run().modelVersion)
    text += paragraph(
        "",
        fmt::format("Warning: A is from version {} of the model and B from version {}, so their "
                    "times can differ although the program does not. Record both with one mppasim.",
                    traces_[0]->run().modelVersion, traces_[1]->run().modelVersion));
  for (const std::string& caveat : std::set{config::timingCaveat(traces_[0]->run().device),
                                            config::timingCaveat(traces_[1]->run().device)})
    text += paragraph("", caveat);

  std::vector<Entry> kernels = kernels_;
  if (kernels.size() > 1)
    kernels.push_back(all_);
  text += kernels.empty() ? "\nNo kernel ran.\n" : "\nKernels\n" + table(kernels, false);
  if (lines_.empty())
    return text + "\nNo line changed.\n";
  return text + "\nLines that changed\n" + table(topOf(std::span(lines_), top), true) +
         omission(lines_.size(), top);
}

std::vector<std::string> Comparison::regressionsAbove(double percent) const {
  std::vector<std::string> regressions;
  const auto judge = [&](const Entry& entry, const std::string& subject) {
    if (entry.isInBoth() && entry.growthInPercent() > percent)
      regressions.push_back(fmt::format("{} {:.3f}% slower", subject, entry.growthInPercent()));
  };
  for (const Entry& kernel : kernels_)
    judge(kernel, fmt::format("kernel '{}' is", kernel.kernel));
  if (kernels_.size() > 1)
    judge(all_, "all kernels together are");
  Entry run;
  for (std::size_t side = 0; side < traces_.size(); ++side)
    run.add(side, {traces_[side]->activity().elapsed});
  if (regressions.empty())
    judge(run, "the run from start to end is");
  return regressions;
}

} // namespace mppasim::tools
