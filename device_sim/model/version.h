// Tells results apart that different rules have produced.
#pragma once

namespace mppasim::model {

/// Raise it with any change that gives the same program and device file other counts or times.
constexpr unsigned version = 2;

} // namespace mppasim::model
