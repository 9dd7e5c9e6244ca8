#include "device_sim/codegen/lockstep/timed_log.h"

namespace mppasim::codegen {

using namespace llvm;

void appendToLog(HostBuilder& builder, const TimedEntry& entry) {
  const auto at = [&](Value* start, std::size_t field) {
    return builder.CreatePtrAdd(start, builder.getInt64(field));
  };
  Value* log = builder.fixedField(builder.getPtrTy(), offsetof(WaveState, timedLog));
  Value* place = builder.CreateLoad(builder.getPtrTy(), at(log, offsetof(TimedLog, next)));
  const auto write = [&](std::size_t field, Value* value) {
    builder.CreateAlignedStore(value, at(place, field),
                               commonAlignment(Align(alignof(TimedAccess)), field));
  };
  write(offsetof(TimedAccess, cycles), entry.cycles);
  write(offsetof(TimedAccess, lanes), entry.lanes ? entry.lanes : builder.getInt32(0));
  if (entry.lanes) {
    write(offsetof(TimedAccess, offsets), entry.offsets);
    write(offsetof(TimedAccess, pagedAt), entry.pagedAt);
    write(offsetof(TimedAccess, spread), builder.getInt32(entry.spread));
    write(offsetof(TimedAccess, site), entry.site);
    write(offsetof(TimedAccess, region), entry.region);
  }

  Value* next = at(place, sizeof(TimedAccess));
  builder.CreateStore(next, at(log, offsetof(TimedLog, next)));
  Value* end = builder.CreateLoad(builder.getPtrTy(), at(log, offsetof(TimedLog, end)));
  builder.unlessLikely(builder.CreateICmpNE(next, end), [&] { flushLog(builder); });
}

void flushLog(HostBuilder& builder) {
  if (builder.layout().logsAccesses)
    builder.callBack(offsetof(Callbacks, catchUp), builder.getVoidTy(), {});
}

} // namespace mppasim::codegen
