#include "apps/hmm/device_model.h"

#include "apps/hmm/kernel_sources.h"

#include <fmt/format.h>

#include <algorithm>

namespace mppasim::apps::hmm {
namespace {

/// A launch of lone work-items, each with a compute unit's local memory to itself.
Grid loneItems(std::size_t count) { return {{count, 1}, 1}; }

} // namespace

Programs::Programs(Variant& variant)
    : variant_(&variant),
      childQueue_(variant.device->usesOpenCl2() ? variant.device->makeQueueOnDevice() : nullptr) {}

Program& Programs::forModel(const Model& model) {
  const std::pair shape(model.states(), model.dimensions());
  const std::string options = fmt::format("-DSTATES={} -DDIMENSIONS={}", shape.first, shape.second);
  return programs_.try_emplace(shape, *variant_, kernelSources, options).first->second;
}

DeviceModel::DeviceModel(Programs& programs, const Model& model, const Corpus& corpus)
    : device_(&programs.device()), program_(&programs.forModel(model)), model_(model),
      frames_(static_cast<cl_uint>(corpus.frames())),
      utterances_(static_cast<cl_uint>(corpus.utterances())) {
  std::vector<float> covariances;
  for (const Matrix<float>& covariance : model.covariances)
    covariances.insert(covariances.end(), covariance.values.begin(), covariance.values.end());
  features_.upload(corpus.features);
  starts_.upload(corpus.starts);
  chain_.upload(model.chain.values);
  means_.upload(model.means.values);
  covariances_.upload(covariances);

  logChain_.reserve<float>(model.chain.values.size());
  gaussians_.reserve<float>(model.states() + model.means.values.size() + covariances.size());
  logDensities_.reserve<float>(frames_ * model.states());
  logAlpha_.reserve<float>(frames_ * model.states());
  logScales_.reserve<float>(frames_);
  logLikelihoods_.reserve<float>(utterances_);
}

std::vector<float> DeviceModel::score() {
  const std::size_t states = model_.states();
  program_->run("hmm_prepare", loneItems(states), chain_, means_, covariances_, logChain_,
                gaussians_);
  program_->run("hmm_emit",
                program_->isTuned() ? program_->deviceGrid() : program_->itemGrid(frames_, states),
                features_, gaussians_, logDensities_, frames_);
  program_->run("hmm_forward", program_->groupGrid(utterances_), starts_, logChain_, logDensities_,
                logAlpha_, logScales_, logLikelihoods_);
  return logLikelihoods_.download<float>(utterances_);
}

const Model& DeviceModel::update(std::span<const float> ridge) {
  const std::size_t states = model_.states();
  const std::size_t dimensions = model_.dimensions();
  const std::size_t moments = (dimensions + 1) * (dimensions + 2) / 2;
  occupancy_.reserve<float>(frames_ * states);
  counts_.reserve<float>(utterances_ * model_.chain.values.size());
  moments_.reserve<float>(states * moments);
  ridge_.upload(ridge);

  program_->run("hmm_backward", program_->groupGrid(utterances_), starts_, logChain_, logDensities_,
                logAlpha_, logScales_, occupancy_, counts_);
  if (device_->usesOpenCl2()) {
    program_->run("hmm_reestimate", program_->itemGrid(states + 1), features_, occupancy_, counts_,
                  moments_, gaussians_, ridge_, chain_, means_, covariances_, frames_, utterances_);
  } else {
    program_->run("hmm_moments",
                  program_->isTuned() ? program_->groupGrid(states)
                                      : program_->itemGrid(moments, states),
                  features_, occupancy_, means_, moments_, frames_);
    program_->run("hmm_update", loneItems(states + 1), counts_, moments_, gaussians_, ridge_,
                  chain_, means_, covariances_, utterances_);
  }

  model_.chain.values = chain_.download<float>(model_.chain.values.size());
  model_.means.values = means_.download<float>(model_.means.values.size());
  const std::size_t entries = dimensions * dimensions;
  const std::vector<float> covariances = covariances_.download<float>(states * entries);
  for (std::size_t state = 0; state < states; ++state)
    std::copy_n(&covariances[state * entries], entries, model_.covariances[state].values.begin());
  return model_;
}

} // namespace mppasim::apps::hmm
