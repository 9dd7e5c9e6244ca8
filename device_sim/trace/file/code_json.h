// The form in which a trace keeps a kernel's schedules.
#pragma once

#include "device_sim/model/code_profile.h"

#include <optional>

namespace mppasim::trace {

std::string jsonOf(const model::CodeProfile& code);
/// Empty if the text is damaged.
std::optional<model::CodeProfile> codeFrom(std::string_view json);

} // namespace mppasim::trace
