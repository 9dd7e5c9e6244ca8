// What a group's accesses do to the shadows, and whether they are allowed.
#include "device_sim/check/group_checker.h"

#include <fmt/format.h>

namespace mppasim::check {

using abi::as_written::AtomicForm;
using results::FindingKind;

void GroupChecker::track(std::uint32_t index) {
  const abi::RegionInfo& region = plan_.infoOf(index);
  const Bytes size = plan_.regions[index].size;
  Tracked& memory = tracked_[index];
  if (region.space == abi::Space::Local) {
    LocalMemory& local =
        local_
            .try_emplace(index, size,
                         (region.isInternal && !region.startsUnset) || region.isByValue)
            .first->second;
    memory = {&local.shadow, &local.history};
  } else {
    const abi::BufferArgument& buffer = plan_.buffers[index];
    LaunchChecker::GlobalMemory& global = launch_.globalMemory(buffer);
    memory = {&global.allocation->shadow, &global.history, &global,
              buffer.origin + buffer.size - size,
              !buffer.mayBeRead || !buffer.mayBeWritten || !global.allocation->mappings.empty()};
  }
  if (region.isInternal)
    memory.history = nullptr;
}

/// The fast path, for an access to one whole granule that is untouched, or a read that an earlier
/// read already stands for. See group_races.cpp.
[[gnu::always_inline]] inline bool
GroupChecker::recordIfSimple(const ItemAccess& access, const Tracked& memory, Stamp stamp) {
  const Bytes at = memory.origin + access.offset;
  const AccessHistory::Block block = memory.history->blockIfWholeGranule(at, access.size);
  if (block.first == nullptr)
    return false;
  AccessHistory::Cell& cell = block.first[at % blockSize >> block.granuleShift];
  const Stamp earlier = cell.get();
  if (earlier == 0) {
    cell.set(stamp);
    return true;
  }
  if (access.kind != AccessKind::Read || StampFormat::kindOf(earlier) != AccessKind::Read ||
      block.second != nullptr || memory.global == nullptr || launch_.ordering().hasReleases())
    return false;
  return format_.epochOf(earlier) < order_.first || format_.areTogether(earlier, stamp) ||
         (!kernel_.hasBarriers && format_.itemOf(earlier) != access.item && lastEvent_ == 0);
}

void GroupChecker::noteRegionOfSite(const ItemAccess& access, const Tracked& memory) {
  regionAtSite_[access.site] = access.region;
  if (memory.global != nullptr)
    memory.global->namesAtSites.try_emplace(access.site, plan_.infoOf(access.region).name);
}

[[gnu::always_inline]] inline void GroupChecker::admit(const ItemAccess& access, Tracked& memory,
                                                       Epoch epoch, const Change& change) {
  if (memory.history == nullptr)
    return;
  if (memory.isGuarded)
    checkGuards(access, memory);
  if (regionAtSite_[access.site] != access.region) [[unlikely]]
    noteRegionOfSite(access, memory);
  const Stamp stamp = format_.make(epoch, access.item, access.site, access.kind);
  if (launch_.tracksRaces() && !recordIfSimple(access, memory, stamp))
    record(access, memory, stamp, change);
}

void GroupChecker::checkGuards(const ItemAccess& access, const Tracked& memory) {
  const abi::BufferArgument& buffer = plan_.buffers[access.region];
  const std::string& name = plan_.infoOf(access.region).name;
  const auto refuse = [&](std::string_view cause, std::string_view reason) {
    launch_.reportThat({FindingKind::OutOfBounds, cause, access.site, name}, idOf(access.item),
                       "{} {} of {}, {}", verbFor(access.kind),
                       ByteRange{access.offset, access.size}, name, reason);
  };
  if (writes(access.kind) && !buffer.mayBeWritten)
    refuse("read-only", "which kernels may only read");
  if (!writes(access.kind) && !buffer.mayBeRead)
    refuse("write-only", "which kernels may only write");

  const Allocation& allocation = *memory.global->allocation;
  if (allocation.mappings.empty())
    return;
  ByteSet bytes;
  bytes.add({memory.origin + access.offset, access.size});
  if (const MappedBytes* mapping = allocation.mappingAgainst(bytes, access.kind))
    refuse("mapped", mapping->isForWriting ? "which the host has mapped for writing"
                                           : "which the host has mapped for reading");
}

/// Marks the bytes as set, so that all that is computed from them isn't reported as well.
void GroupChecker::reportUnsetInGlobal(const ItemAccess& access, std::string_view source,
                                       Tracked& memory) {
  if (memory.global == nullptr || memory.history == nullptr)
    return;
  memory.shadow->fill(memory.origin + access.offset, access.size, true);
  launch_.reportThat({FindingKind::Uninitialized, "store", access.site, source}, idOf(access.item),
                     "writes an uninitialized value from {} to {} of {}", source,
                     ByteRange{access.offset, access.size}, plan_.infoOf(access.region).name);
}

const std::byte* GroupChecker::load(const ItemAccess& access, std::byte* spare) {
  Tracked& memory = tracked(access.region);
  admit(access, memory, items_[access.item].epoch);
  return memory.shadow->view(memory.origin + access.offset, {spare, access.size});
}

void GroupChecker::store(const ItemAccess& access, const Change& change, const std::byte* shadow,
                         std::string_view source) {
  Tracked& memory = tracked(access.region);
  admit(access, memory, items_[access.item].epoch, change);
  if (isAllDefined({shadow, access.size})) {
    memory.shadow->define(memory.origin + access.offset, access.size);
    return;
  }
  memory.shadow->write(memory.origin + access.offset, {shadow, access.size});
  if (!source.empty())
    reportUnsetInGlobal(access, source, memory);
}

void GroupChecker::requireCopiedValue(const ItemAccess& access) {
  Tracked& memory = tracked(access.region);
  if (!memory.shadow->isDefined(memory.origin + access.offset, access.size))
    reportUnsetInGlobal(access, "a member of the struct that it copies", memory);
}

std::uint64_t GroupChecker::atomic(ItemAccess access, const void* object, AtomicEffect effect,
                                   std::string_view source) {
  using abi::AtomicOp;
  const AtomicOrder order = std::exchange(nextAtomic_, {});
  Tracked& memory = tracked(access.region);
  if (memory.history == nullptr)
    return 0;
  const AtomicOp op = order.form == AtomicForm::Load ? AtomicOp::Load : effect.op;
  access.kind = op == AtomicOp::Load ? AccessKind::AtomicRead : AccessKind::AtomicWrite;
  launch_.noteScope(access.site, order.scope);

  if (op != AtomicOp::Load && op != AtomicOp::Exchange && op != AtomicOp::CompareExchange &&
      !plan_.buffers[access.region].mayBeRead)
    checkGuards({access.item, access.site, access.region, access.offset, access.size,
                 AccessKind::AtomicRead},
                memory);

  Ordering& ordering = launch_.ordering();
  ItemOrder& item = items_[access.item];
  ordering.acquire(order_, item, object, order);
  admit(access, memory, item.epoch);
  std::uint64_t old = 0;
  memory.shadow->read(memory.origin + access.offset,
                      std::as_writable_bytes(std::span(&old, 1)).first(access.size));
  if (op == AtomicOp::Load)
    return old;

  ordering.release(order_, item, object, memory.global ? SharedSpace::Global : SharedSpace::Local,
                   order);
  launch_.watchLimits();
  const std::uint64_t now = unsetAfterAtomic(op, access.size, {effect.old, old}, effect.operand);
  if (now != old)
    memory.shadow->write(memory.origin + access.offset,
                         std::as_bytes(std::span(&now, 1)).first(access.size));
  if (memory.global == nullptr || (old | now) == 0)
    return old;
  const Bytes at = memory.origin + access.offset;
  if (now == 0) {
    memory.global->partlyMasked.erase(at);
    return old;
  }
  if ((op == AtomicOp::And || op == AtomicOp::Or) && effect.operand.unset == 0) {
    memory.global->partlyMasked.try_emplace(
        at, LaunchChecker::MaskedWord{
                idOf(access.item), access.site, access.region, {access.offset, access.size}});
    return old;
  }
  reportUnsetInGlobal(
      access,
      effect.operand.unset != 0 ? source : std::string_view(plan_.infoOf(access.region).name),
      memory);
  return 0;
}

void GroupChecker::copy(const ItemAccess& to, const ItemAccess& from, Change change) {
  const Epoch epoch = copies_.empty() ? order_.phase : copies_.back().epoch;
  Tracked& target = tracked(to.region);
  Tracked& source = tracked(from.region);
  admit(from, source, epoch);
  admit(to, target, epoch, change);
  target.shadow->copy(target.origin + to.offset, *source.shadow, source.origin + from.offset,
                      to.size);
  // Structs are copied as plain numbers, so their padding can't be told from their members.
  if (target.global == nullptr || plan_.infoOf(from.region).holdsStructs ||
      target.shadow->isDefined(target.origin + to.offset, to.size))
    return;
  ItemAccess unset = to;
  for (; target.shadow->isDefined(target.origin + unset.offset, 1); ++unset.offset)
    --unset.size;
  reportUnsetInGlobal(unset, plan_.infoOf(from.region).name, target);
}

} // namespace mppasim::check
