#include "device_sim/results/journal_reader.h"

#include <algorithm>
#include <map>

namespace mppasim::results {
namespace {

auto identityOf(const Tuning& tuning) {
  return std::tie(tuning.kernel, tuning.program, tuning.range.global, tuning.range.local);
}

/// Of the launches of a kernel that exceed a limit, the worst stands for all.
void merge(std::vector<Trouble>& troubles, const Trouble& trouble) {
  const auto known = std::ranges::find_if(troubles, [&](const Trouble& other) {
    return other.kind == trouble.kind && other.kernel == trouble.kernel &&
           (trouble.isExcess() || other.detail == trouble.detail);
  });
  if (known == troubles.end())
    troubles.push_back(trouble);
  else if (known->amount < trouble.amount)
    *known = trouble;
}

} // namespace

JournalReader::JournalReader(const Journal& journal) : contents_(journal.contents()) {
  struct Process {
    std::vector<std::size_t> positions; ///< Those that its launches take in `launches_`.
    std::vector<std::pair<std::uint64_t, const Journal::Contents::Entry*>> launchesBySequence;
    model::Activity activity;
    std::map<Trouble::Kind, Trouble> latestTroubles;
  };
  std::map<std::uint64_t, Process> processes;
  SeenFindings seen;
  for (const Journal::Contents::Entry& entry : contents_.entries) {
    Process& process = processes[entry.process];
    const Record record = Journal::Contents::decode(entry);
    if (const auto* launch = std::get_if<LaunchRecord>(&record)) {
      process.positions.push_back(launches_.size());
      process.launchesBySequence.emplace_back(launch->sequence, &entry);
      process.activity.merge(launch->activity());
      launches_.push_back(&entry);
    } else if (const auto* transfers = std::get_if<model::Activity>(&record)) {
      process.activity.merge(*transfers);
    } else if (const auto* finding = std::get_if<Finding>(&record)) {
      if (const auto [number, isNew] = seen.add(*finding); isNew)
        findings_.push_back(*finding);
      else
        findings_[number].count += finding->count;
    } else if (const auto* tuning = std::get_if<Tuning>(&record)) {
      const auto known = std::ranges::find(tunings_, identityOf(*tuning), identityOf);
      if (known == tunings_.end())
        tunings_.push_back(*tuning);
      else if (known->time < tuning->time)
        *known = *tuning;
    } else if (const auto* program = std::get_if<ProgramName>(&record)) {
      programs_.add(*program);
    } else if (const auto* trouble = std::get_if<Trouble>(&record)) {
      if (trouble->mayBeWithdrawn())
        process.latestTroubles[trouble->kind] = *trouble;
      else
        merge(troubles_, *trouble);
    } else {
      traceLoss_ = {traceLoss_.value_or(TraceLoss()).launches +
                    std::get<TraceLoss>(record).launches};
    }
  }

  const auto isAside = [](const Finding& finding) { return finding.severity != Severity::Error; };
  std::ranges::copy_if(findings_, std::back_inserter(asides_), isAside);
  std::erase_if(findings_, isAside);

  // Launches were written as they ended, which with several queues is not as they were enqueued.
  for (auto& [writer, process] : processes) {
    activity_.append(process.activity);
    for (const auto& [kind, trouble] : process.latestTroubles)
      if (!trouble.detail.empty())
        merge(troubles_, trouble);
    std::ranges::sort(process.launchesBySequence);
    for (std::size_t i = 0; i < process.positions.size(); ++i)
      launches_[process.positions[i]] = process.launchesBySequence[i].second;
  }
}

void JournalReader::forEachLaunch(const std::function<void(const LaunchRecord&)>& visit) const {
  for (const Journal::Contents::Entry* entry : launches_)
    visit(std::get<LaunchRecord>(Journal::Contents::decode(*entry)));
}

} // namespace mppasim::results
