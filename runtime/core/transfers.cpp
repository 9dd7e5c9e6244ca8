#include "runtime/core/transfers.h"

#include "runtime/core/boards.h"

namespace mppasim::core {
namespace {

/// Does `move` on the host's memory, and takes as long as `bytes` do on their route.
Work boardWork(Device& device, MemoryUses uses, Route route, Bytes bytes, auto move,
               const HostUses& hostUses = {}) {
  const auto book = [board = device.board(), route, bytes](const Booking& booking) {
    return booking.transfer(board, route, bytes);
  };
  return onBoard(device, plainWork(std::move(uses), std::move(move), book, hostUses));
}

Work downloadWork(Device& device, const MemoryUse& use, auto move, const HostUses& hostUses = {}) {
  const auto book = [&device, use](const Booking& booking) {
    return bookDownload(device, use, booking);
  };
  return plainWork({use}, std::move(move), book, hostUses);
}

} // namespace

Work readWork(Device& device, DevicePointer from, const PitchedPointer& to, const BoxSize& shape) {
  return downloadWork(device, {{from.place, shape, Access::Read}, std::move(from.memory)},
                      [from = from.place, to, shape] { copyBox(from, to, shape); },
                      {{{to, shape, Access::Overwrite}}});
}

Work writeWork(Device& device, const PitchedPointer& from, DevicePointer to, const BoxSize& shape) {
  return boardWork(device, {{{to.place, shape, Access::Overwrite}, std::move(to.memory)}},
                   Route::ToBoard, shape.bytes(),
                   [from, to = to.place, shape] { copyBox(from, to, shape); },
                   {{{from, shape, Access::Read}}});
}

Work copyWork(Device& device, DevicePointer from, DevicePointer to, const BoxSize& shape) {
  return boardWork(device,
                   {{{from.place, shape, Access::Read}, std::move(from.memory)},
                    {{to.place, shape, Access::Overwrite}, std::move(to.memory)}},
                   Route::InDdr, 2 * shape.bytes(),
                   [from = from.place, to = to.place, shape] { copyBox(from, to, shape); });
}

Work fillWork(Device& device, DevicePointer to, const BoxSize& shape,
              std::vector<std::byte> pattern) {
  return boardWork(
      device, {{{to.place, shape, Access::Overwrite}, std::move(to.memory)}}, Route::InDdr,
      shape.bytes(),
      [to = to.place, shape, pattern = std::move(pattern)] { fillBox(to, shape, pattern); });
}

Work mapWork(Device& device, Ref<Memory> memory, const Mapping& mapping) {
  const bool needsContents = mapping.flags != CL_MAP_WRITE_INVALIDATE_REGION;
  const Access access = needsContents ? Access::Read : Access::None;
  return downloadWork(
      device,
      {{mapping.place, mapping.shape, access, mapping.flags != CL_MAP_READ}, std::move(memory)},
      [] {});
}

Work unmapWork(Device& device, Ref<Memory> memory, const Mapping& mapping) {
  const bool mayHaveChanged = mapping.flags != CL_MAP_READ;
  const Access access = mayHaveChanged ? Access::Overwrite : Access::None;
  return boardWork(device,
                   {{{mapping.place, mapping.shape, access, mayHaveChanged}, std::move(memory)}},
                   Route::ToBoard, mayHaveChanged ? mapping.shape.bytes() : 0, [] {});
}

} // namespace mppasim::core
