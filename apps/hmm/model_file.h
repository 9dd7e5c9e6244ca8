// The text format of a model, which docs/reference/apps.md describes.
#pragma once

#include "apps/hmm/model.h"

#include <string>

namespace mppasim::apps::hmm {

/// Refuses a word that a model file couldn't give back unchanged.
void checkWord(const std::string& word);

std::string formatModel(const Model& model);

/// Also checks that probabilities add up and that covariances are positive definite.
Model readModel(const std::string& path);

} // namespace mppasim::apps::hmm
