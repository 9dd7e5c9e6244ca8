// Times, sizes and counts, as people read them.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/energy.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace mppasim::tools {

std::string timeText(Nanoseconds time);
std::string bytesText(Bytes bytes);
std::string energyText(model::Joules energy);
/// "1 launch", "2 launches".
std::string counted(std::uint64_t count, std::string_view one, std::string_view many);
/// 0 if `whole` is.
double ratio(std::uint64_t part, std::uint64_t whole);
/// "25%".
std::string percentText(std::uint64_t part, std::uint64_t whole);

} // namespace mppasim::tools
