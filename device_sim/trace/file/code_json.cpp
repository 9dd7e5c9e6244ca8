#include "device_sim/trace/file/code_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>

// The members' names are keys in stored files, so they must not change.
namespace mppasim::model {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CodePlace, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LineShare, place, cycles, localAccesses)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(IssuedOperation, cycle, slot, name, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Alternatives, withoutSpills, withoutMemorySums,
                                                slots, useful, arithmetic)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(BlockProfile, loop, isWholeLoop, cycles, overhead,
                                                recurrence, busiestSlot, alternatives, memorySum,
                                                mix, floatOperations, localBytesRead, lines,
                                                schedule)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LoopProfile, place, header, isInnermost)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CodeProfile, files, blocks, loops)

} // namespace mppasim::model

namespace mppasim::trace {
namespace {

bool refersOnlyToItself(const model::CodeProfile& code) {
  const auto hasFile = [&](const auto& thing) { return thing.place.file < code.files.size(); };
  const auto isSound = [&](const model::BlockProfile& block) {
    return block.loop >= model::BlockProfile::inNoLoop && block.loop < std::ssize(code.loops) &&
           block.memorySum.file < code.files.size() && std::ranges::all_of(block.lines, hasFile) &&
           std::ranges::all_of(block.schedule, hasFile);
  };
  return std::ranges::all_of(code.blocks, isSound) &&
         std::ranges::all_of(code.loops, [&](const model::LoopProfile& loop) {
           return hasFile(loop) && loop.header < code.blocks.size();
         });
}

} // namespace

std::string jsonOf(const model::CodeProfile& code) {
  return nlohmann::json(code).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<model::CodeProfile> codeFrom(std::string_view json) try {
  auto code = nlohmann::json::parse(json).get<model::CodeProfile>();
  return refersOnlyToItself(code) ? std::optional(std::move(code)) : std::nullopt;
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

} // namespace mppasim::trace
