#include "device_sim/results/trouble_log.h"

namespace mppasim::results {

void TroubleLog::add(const Trouble& trouble) noexcept try {
  const std::scoped_lock lock(mutex_);
  if (runFolder_.empty() || !isNews(trouble))
    return;
  if (!journal_) {
    journal_.emplace(Journal::open(runFolder_));
    journal_->finishProcess(); // This writer has no launches to lose.
  }
  journal_->append(trouble);
} catch (const std::exception&) {
  return; // The journal remembers the loss, and the launcher reports it.
}

bool TroubleLog::isNews(const Trouble& trouble) {
  // A program may fail and recover any number of times, and the journal shouldn't grow with that.
  constexpr std::size_t mostPassing = 10'000;
  if (!trouble.mayBeWithdrawn()) {
    const std::string& subject = trouble.isExcess() ? trouble.kernel : trouble.detail;
    const auto [known, isNew] = largest_.try_emplace({trouble.kind, subject}, trouble.amount);
    const bool isLarger = trouble.amount > known->second;
    known->second = std::max(known->second, trouble.amount);
    return isNew || isLarger;
  }
  if (trouble.detail.empty())
    return (standing_.fetch_and(~bitOf(trouble.kind)) & bitOf(trouble.kind)) != 0;
  if (++passingCount_ > mostPassing)
    return false;
  standing_ |= bitOf(trouble.kind);
  return true;
}

} // namespace mppasim::results
