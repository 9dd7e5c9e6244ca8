// Tells the launcher of a process's troubles.
#pragma once

#include "device_sim/results/journal.h"

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

namespace mppasim::results {

/// It is no observer, since trouble may come before the first context. Without a launcher it does
/// nothing. Thread-safe.
class TroubleLog {
public:
  explicit TroubleLog(std::filesystem::path runFolder) : runFolder_(std::move(runFolder)) {}

  /// Repeats are dropped, unless they have a larger amount.
  void add(const Trouble& trouble) noexcept;
  /// Nearly free if there is nothing to withdraw.
  void withdraw(Trouble::Kind kind) noexcept {
    if (isStanding(kind))
      add({kind});
  }
  [[nodiscard]] bool isStanding(Trouble::Kind kind) const {
    return (standing_.load(std::memory_order_relaxed) & bitOf(kind)) != 0;
  }

private:
  static constexpr unsigned bitOf(Trouble::Kind kind) { return 1U << static_cast<unsigned>(kind); }
  bool isNews(const Trouble& trouble);

  std::filesystem::path runFolder_;
  std::mutex mutex_;
  std::optional<Journal> journal_;
  std::map<std::pair<Trouble::Kind, std::string>, std::uint64_t> largest_;
  std::size_t passingCount_ = 0;
  std::atomic<unsigned> standing_ = 0;
};

} // namespace mppasim::results
