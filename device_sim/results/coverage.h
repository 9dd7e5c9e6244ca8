// What a run's findings don't speak for. Only without such gaps does their absence mean anything.
#pragma once

#include "device_sim/results/journal_reader.h"

namespace mppasim::results {

/// What only the one who started a run knows.
struct Invocation {
  std::string program;
  std::string failure; ///< How it ended, as a clause, unless that was with success.
};

/// A clause for each gap.
std::vector<std::string> gapsIn(const JournalReader& run, const Invocation& invocation);

} // namespace mppasim::results
