#include "device_sim/results/run_log.h"

#include "device_sim/results/finding_formats.h"
#include "device_sim/results/journal_reader.h"
#include "device_sim/results/run_json.h"

#include <fmt/core.h>

#include <cstdio>
#include <mutex>
#include <optional>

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

/// A failure to record is reported, but never disturbs the program.
class RunLog::State {
public:
  explicit State(const config::Settings& settings)
      : device_(settings.device), json_(settings.runFolder.empty() ? settings.json : ""),
        sarif_(settings.runFolder.empty() ? settings.check.sarif : ""),
        checks_(settings.check.isOn) {
    try {
      if (!settings.runFolder.empty())
        journal_.emplace(Journal::inFolder(settings.runFolder));
      else if (!json_.empty() || !sarif_.empty())
        journal_.emplace(Journal::temporary());
    } catch (const std::system_error& error) {
      stopRecording(error);
    }
  }

  void record(const LaunchRecord& launch) {
    const std::scoped_lock lock(mutex_);
    append(launch);
  }

  void record(const TransferRecord& transfer) {
    // Writing each would make small transfers noticeably slower.
    constexpr unsigned mostUnwritten = 64;
    constexpr Bytes large = Bytes{64} * 1024;
    const std::scoped_lock lock(mutex_);
    transfers_.merge(transfer.activity());
    if (++unwrittenTransfers_ == mostUnwritten || transfer.bytes >= large)
      appendTransfers();
  }

  bool record(const Finding& finding) {
    const std::scoped_lock lock(mutex_);
    const bool isNew = seen_.add(finding).second;
    if (isNew && !checks_)
      tellUser(describeFinding(finding));
    else if (isNew && finding.severity != Severity::Suppressed)
      std::fputs(diagnosticText(finding).c_str(), stderr);
    if (isNew || checks_)
      append(finding);
    return isNew;
  }

  void finish() {
    // A forked child inherits the exit handlers, but the file is its parent's to write.
    if (getpid() != process_ || !journal_)
      return;
    const std::scoped_lock lock(mutex_);
    appendTransfers();
    if (std::exchange(finished_, true) || (json_.empty() && sarif_.empty()))
      return;
    try {
      const JournalReader run(*journal_);
      if (!json_.empty())
        writeRunJson(json_, device_, run);
      if (!sarif_.empty())
        writeSarif(sarif_, run);
    } catch (const std::system_error& error) {
      tellUser(fmt::format("can't write {}", error.what()));
    }
  }

private:
  void append(const auto& record) {
    try {
      if (journal_ && !stopped_)
        journal_->append(record);
    } catch (const std::system_error& error) {
      stopRecording(error);
    }
  }

  void appendTransfers() {
    if (std::exchange(unwrittenTransfers_, 0) != 0)
      append(std::exchange(transfers_, {}));
  }

  void stopRecording(const std::system_error& error) {
    stopped_ = true;
    tellUser(fmt::format("launches from now on are not recorded: {}", error.what()));
  }

  const config::Device device_;
  const pid_t process_ = getpid();
  const std::filesystem::path json_;
  const std::filesystem::path sarif_;
  const bool checks_;
  std::mutex mutex_;
  std::optional<Journal> journal_;
  SeenFindings seen_;
  model::Activity transfers_; ///< Not yet in the journal.
  unsigned unwrittenTransfers_ = 0;
  bool stopped_ = false;
  bool finished_ = false;
};

RunLog::RunLog(const config::Settings& settings, RunListener* listener)
    : state_(std::make_unique<State>(settings)), listener_(listener) {}
RunLog::~RunLog() = default;

void RunLog::record(const LaunchRecord& launch) { state_->record(launch); }

void RunLog::record(const TransferRecord& transfer) {
  state_->record(transfer);
  if (listener_ != nullptr)
    listener_->record(transfer);
}

bool RunLog::record(const Finding& finding) {
  const bool isNew = state_->record(finding);
  if (isNew && listener_ != nullptr && finding.severity == Severity::Error)
    listener_->record(finding);
  return isNew;
}

void RunLog::finish() { state_->finish(); }

} // namespace mppasim::results
