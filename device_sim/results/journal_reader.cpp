#include "device_sim/results/journal_reader.h"

#include "device_sim/results/journal_records.h"

#include <cctype>

#include <sys/mman.h>
#include <sys/stat.h>

namespace mppasim::results {
namespace {

/// Leaves out each word that starts with a digit.
std::string withoutNumbers(std::string_view text) {
  std::string rest;
  bool inWord = false;
  bool inNumber = false;
  for (const char letter : text) {
    const bool isInWord = std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
    inNumber = isInWord && (inWord ? inNumber : letter >= '0' && letter <= '9');
    inWord = isInWord;
    if (!inNumber)
      rest += letter;
  }
  return rest;
}

} // namespace

std::pair<std::size_t, bool> SeenFindings::add(const Finding& finding) {
  RecordEncoder key;
  key(finding.kind, finding.cause, finding.kernel, finding.file, finding.line, finding.sourceText,
      finding.variable, finding.severity);
  for (const Remark& remark : finding.remarks)
    key(remark.source.file, remark.source.line);
  // What happens on the host has no line to tell it by.
  if (finding.line == 0 || finding.kind == FindingKind::CommandRace)
    key(withoutNumbers(finding.message));
  const auto [known, isNew] = numbers_.emplace(key.seal(RecordTag::Finding, 0), numbers_.size());
  return {known->second, isNew};
}

JournalReader::JournalReader(const Journal& journal) {
  struct stat status{};
  if (fstat(journal.file().get(), &status) != 0)
    journal.file().fail();
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0)
    return;
  void* mapped = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, journal.file().get(), 0);
  if (mapped == MAP_FAILED)
    journal.file().fail();
  bytes_ = {static_cast<const char*>(mapped), size};
  index();
}

JournalReader::~JournalReader() {
  if (!bytes_.empty())
    munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void JournalReader::index() {
  struct Process {
    std::vector<std::size_t> places; ///< Those that its launches take in `launches_`.
    std::vector<std::pair<std::uint64_t, std::size_t>> offsetsBySequence;
    model::Activity activity;
  };
  std::map<std::uint64_t, Process> processes;
  SeenFindings seen;
  LaunchRecord launch;
  Finding finding;
  model::Activity transfers;

  for (std::size_t offset = 0; complete_ && offset < bytes_.size();) {
    RecordHeader header;
    RecordDecoder rest(bytes_.substr(offset));
    if (!rest(header) || rest.left() < header.size) {
      complete_ = false;
      break;
    }
    offset += sizeof header;
    RecordDecoder fields(bytes_.substr(offset, header.size));
    if (header.tag == RecordTag::Launch && transferLaunch(fields, launch)) {
      Process& process = processes[header.writer];
      process.places.push_back(launches_.size());
      process.offsetsBySequence.emplace_back(launch.sequence, offset);
      process.activity.merge(launch.activity());
      launches_.push_back(offset);
    } else if (header.tag == RecordTag::Transfers && fields(transfers)) {
      processes[header.writer].activity.merge(transfers);
    } else if (header.tag == RecordTag::Finding && transferFinding(fields, finding)) {
      if (const auto [number, isNew] = seen.add(finding); isNew)
        findings_.push_back(finding);
      else
        findings_[number].count += finding.count;
    } else if (header.tag != RecordTag::Padding) {
      complete_ = false;
    }
    offset += header.size;
  }

  const auto isAside = [](const Finding& f) { return f.severity != Severity::Error; };
  std::ranges::copy_if(findings_, std::back_inserter(asides_), isAside);
  std::erase_if(findings_, isAside);

  for (const auto& [writer, process] : processes)
    activity_.append(process.activity);

  // Launches were written as they ended, which with several queues is not as they were enqueued.
  for (auto& [writer, process] : processes) {
    std::ranges::sort(process.offsetsBySequence);
    for (std::size_t i = 0; i < process.places.size(); ++i)
      launches_[process.places[i]] = process.offsetsBySequence[i].second;
  }
}

void JournalReader::forEachLaunch(const std::function<void(const LaunchRecord&)>& visit) const {
  LaunchRecord launch;
  for (const std::size_t offset : launches_) {
    RecordDecoder fields(bytes_.substr(offset));
    transferLaunch(fields, launch);
    visit(launch);
  }
}

} // namespace mppasim::results
