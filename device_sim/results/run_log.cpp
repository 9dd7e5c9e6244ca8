#include "device_sim/results/run_log.h"

#include "device_sim/results/finding_formats.h"
#include "device_sim/results/run_json.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>

namespace mppasim::results {
namespace {

/// Unlike fmt::print, this doesn't throw if stderr is closed.
void tellUser(const std::string& message) {
  std::fprintf(stderr, "mppasim: %s\n", message.c_str());
}

std::string describeFinding(const Finding& finding) {
  std::string place;
  if (finding.line != 0)
    place = finding.file.empty() ? fmt::format(", line {}", finding.line)
                                 : fmt::format(", {}:{}", finding.file, finding.line);
  return fmt::format("{} in kernel '{}'{}: {}", nameOf(finding.kind), finding.kernel, place,
                     finding.message);
}

} // namespace

RunLog::RunLog(const config::Settings& settings) : settings_(settings) {
  try {
    if (!settings.runFolder.empty())
      journal_.emplace(Journal::open(settings.runFolder));
    else if (!settings.json.empty() || !settings.check.sarif.empty())
      journal_.emplace(Journal::create());
  } catch (const std::system_error& error) {
    stopRecording(error);
  }
}

void RunLog::append(const Record& record) {
  const std::scoped_lock lock(mutex_);
  try {
    if (journal_ && !hasStopped_)
      journal_->append(record);
  } catch (const std::system_error& error) {
    stopRecording(error);
  }
}

void RunLog::stopRecording(const std::system_error& error) {
  hasStopped_ = true;
  tellUser(fmt::format("launches from now on are not recorded: {}", error.what()));
}

/// One missing barrier makes a race of every pair of lines that use an array, so only the first
/// finding of a cause is shown in full. A debugger stops at each, and needs them all.
void RunLog::diagnose(const Finding& finding) {
  const std::string cause = settings_.check.breaks ? "" : sharedCauseOf(finding);
  const std::size_t earlier = cause.empty() ? 0 : findingsOfCause_[cause]++;
  if (earlier == 0)
    std::fputs(diagnosticText(finding).c_str(), stderr);
  else if (settings_.runFolder.empty())
    heldBack_.push_back(finding);
  if (earlier == 1)
    tellUser(fmt::format("note: more findings like this on '{}' are listed at the end",
                         finding.variable));
}

void RunLog::built(const ProgramName& name) {
  std::unique_lock lock(mutex_);
  const bool isNew = programs_.add(name);
  lock.unlock();
  if (isNew)
    append(name);
}

void RunLog::found(const Finding& finding, bool isRepeat) {
  if (!isRepeat) {
    std::unique_lock lock(mutex_);
    const Finding shown = programs_.shown(finding);
    lock.unlock();
    if (!settings_.check.isOn)
      tellUser(describeFinding(shown));
    else if (finding.severity != Severity::Suppressed)
      diagnose(shown);
  }
  // Only `check` counts the repeats.
  if (!isRepeat || settings_.check.isOn)
    append(finding);
}

void RunLog::finish() try {
  if (!heldBack_.empty())
    std::fputs(("mppasim: further findings:\n" + findingList(heldBack_)).c_str(), stderr);
  if (journal_ && settings_.runFolder.empty())
    writeRunFiles(settings_, JournalReader(*journal_), {program_invocation_name});
  else if (journal_)
    journal_->finishProcess();
} catch (const std::system_error& error) {
  tellUser(error.what());
}

} // namespace mppasim::results
