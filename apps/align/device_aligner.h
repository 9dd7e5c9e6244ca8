// Scores pairs of sequences on one or several boards.
#pragma once

#include "apps/align/alignment.h"
#include "apps/common/program.h"

#include <span>
#include <unordered_map>
#include <vector>

namespace mppasim::apps::align {

class DeviceAligner {
public:
  /// The sequences must stay where they are.
  DeviceAligner(Variant& variant, const Scoring& scoring, const Sequences& queries,
                const Sequences& targets);

  std::vector<Hit> align(std::span<const Pair> pairs);

private:
  /// What a board has to itself.
  struct Batch {
    Buffer pairs;
    Buffer scratch;
    Buffer hits;
    std::vector<std::size_t> indices; ///< Of its pairs among all.
  };

  void deal(std::span<const Pair> pairs);
  void start(std::size_t board, std::span<const Pair> pairs);

  Variant* variant_;
  const Scoring* scoring_;
  Program program_;
  std::unordered_map<const Sequence*, cl_uint> offsets_; ///< In `residues_`.
  // All boards read these two, so the runtime copies them to each.
  Buffer residues_;
  Buffer substitutions_;
  std::vector<Batch> batches_;
};

} // namespace mppasim::apps::align
