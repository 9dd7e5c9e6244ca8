// A block's schedule on the slots of a PE.
#pragma once

#include "device_sim/model/code_profile.h"
#include "tools/mppasim/text/table.h"

namespace mppasim::tools {

/// A heading, and a row for each cycle in which something is issued: the cycle, each slot's
/// operations, and their source lines. None if the block was too long for its schedule to be kept.
std::vector<Row> scheduleRows(const model::BlockProfile& block);

/// The same as a table, indented for a place under its loop. It has at most `most` cycles.
std::string scheduleText(const model::BlockProfile& block, std::size_t most);

} // namespace mppasim::tools
