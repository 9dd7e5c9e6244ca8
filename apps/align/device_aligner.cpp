#include "apps/align/device_aligner.h"

#include "apps/align/kernel_sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <numeric>

namespace mppasim::apps::align {
namespace {

/// The rows of the tuned kernel's strips. With the most layers, they fill half of a 4 KiB stack.
constexpr std::size_t stripRows = 16;

// `Rules` and `Pair` of kernels/align/common.cl.
struct KernelRules {
  cl_int gapOpen;
  cl_int gapExtend;
  cl_uint span;
};

struct KernelPair {
  cl_uint query;
  cl_uint rows;
  cl_uint target;
  cl_uint columns;
};

} // namespace

DeviceAligner::DeviceAligner(Variant& variant, const Scoring& scoring, const Sequences& queries,
                             const Sequences& targets)
    : variant_(&variant), scoring_(&scoring),
      program_(variant, kernelSources,
               fmt::format("-DLAYERS={} -DSTRIP_ROWS={}", scoring.mostGaps + 1, stripRows)),
      residues_(*variant.device), substitutions_(*variant.device) {
  const Device& device = *variant.device;
  for (std::size_t board = 0; board < device.boards(); ++board)
    batches_.push_back({Buffer(device, board), Buffer(device, board), Buffer(device, board)});

  std::vector<std::uint8_t> codes;
  for (const Sequences* sequences : {&queries, &targets}) {
    for (const Sequence& sequence : *sequences) {
      offsets_.emplace(&sequence, codes.size());
      std::ranges::transform(sequence.residues, std::back_inserter(codes), codeOf);
    }
  }
  const auto begin = device.now();
  residues_.upload(codes);
  substitutions_.upload(scoring.substitutions.table());
  variant.elapsed += device.now() - begin;
}

std::vector<Hit> DeviceAligner::align(std::span<const Pair> pairs) {
  deal(pairs);
  const std::size_t boards = std::min(batches_.size(), pairs.size());
  const auto begin = variant_->device->now();
  for (std::size_t board = 0; board < boards; ++board)
    start(board, pairs);
  program_.finish();

  std::vector<Hit> hits(pairs.size());
  for (const Batch& batch : std::span(batches_).first(boards)) {
    const std::vector<Hit> own = batch.hits.download<Hit>(batch.indices.size());
    for (std::size_t i = 0; i < own.size(); ++i)
      hits[batch.indices[i]] = own[i];
  }
  variant_->elapsed += variant_->device->now() - begin;
  return hits;
}

/// Largest first and in turn, as a board's work-groups then take them, so that all get about as
/// much.
void DeviceAligner::deal(std::span<const Pair> pairs) {
  std::vector<std::size_t> order(pairs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(),
                    [&](std::size_t i) { return std::pair(pairs[i].cells(), i); });
  for (Batch& batch : batches_)
    batch.indices.clear();
  for (std::size_t turn = 0; turn < order.size(); ++turn)
    batches_[turn % batches_.size()].indices.push_back(order[turn]);
}

void DeviceAligner::start(std::size_t board, std::span<const Pair> pairs) {
  Batch& batch = batches_[board];
  std::vector<KernelPair> own;
  std::size_t stride = 1;
  for (const std::size_t index : batch.indices) {
    const auto [query, target] = pairs[index];
    const auto rows = static_cast<cl_uint>(query->residues.size());
    const auto columns = static_cast<cl_uint>(target->residues.size());
    own.push_back({offsets_.at(query), rows, offsets_.at(target), columns});
    if (!program_.isTuned())
      stride = std::max<std::size_t>(stride, 3 * (rows + 1));
    else if (rows > stripRows * variant_->device->groupSize())
      stride = std::max<std::size_t>(stride, columns);
  }

  const std::size_t groups = std::min(own.size(), variant_->device->computeUnits());
  const std::size_t scoresPerSide = 2 * (scoring_->mostGaps + 1);
  const std::size_t sides = groups * stride * (program_.isTuned() ? 1 : 2);
  batch.scratch.reserve<Score>(sides * scoresPerSide);
  batch.hits.reserve<Hit>(own.size());
  batch.pairs.upload(own);
  const KernelRules rules{scoring_->gapOpen, scoring_->gapExtend,
                          static_cast<cl_uint>(scoring_->span)};
  program_.start(board, "align", program_.groupGrid(groups), residues_, batch.pairs,
                 static_cast<cl_uint>(own.size()), substitutions_, rules, batch.scratch,
                 static_cast<cl_uint>(stride), batch.hits);
}

} // namespace mppasim::apps::align
