// A model and a corpus on the device, where scoring and training take place.
#pragma once

#include "apps/common/program.h"
#include "apps/hmm/model.h"

#include <map>
#include <utility>

namespace mppasim::apps::hmm {

/// One variant's programs. There is one for each shape of model, built when it is first needed.
class Programs {
public:
  explicit Programs(Variant& variant);

  [[nodiscard]] const Device& device() const { return *variant_->device; }
  Program& forModel(const Model& model);

private:
  Variant* variant_;
  OwnedQueue childQueue_; ///< Under OpenCL 2.0.
  std::map<std::pair<std::size_t, std::size_t>, Program> programs_;
};

class DeviceModel {
public:
  DeviceModel(Programs& programs, const Model& model, const Corpus& corpus);

  /// The forward pass. Returns each utterance's log-likelihood.
  std::vector<float> score();
  /// The backward pass and the update of all parameters. Call `score` before each call.
  const Model& update(std::span<const float> ridge);

private:
  const Device* device_;
  Program* program_;
  Model model_;
  cl_uint frames_;
  cl_uint utterances_;

  // kernels/hmm/common.cl describes each of these.
  Buffer features_{*device_};
  Buffer starts_{*device_};
  Buffer chain_{*device_};
  Buffer means_{*device_};
  Buffer covariances_{*device_};
  Buffer logChain_{*device_};
  Buffer gaussians_{*device_};
  Buffer logDensities_{*device_};
  Buffer logAlpha_{*device_};
  Buffer logScales_{*device_};
  Buffer logLikelihoods_{*device_};
  Buffer occupancy_{*device_};
  Buffer counts_{*device_};
  Buffer moments_{*device_};
  Buffer ridge_{*device_};
};

} // namespace mppasim::apps::hmm
