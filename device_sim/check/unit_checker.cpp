#include "device_sim/check/unit_checker.h"

#include <fmt/format.h>

#include <algorithm>

namespace mppasim::check {
namespace {

using abi::SiteKind;
using abi::Space;
using results::Finding;
using results::FindingKind;
namespace as_written = abi::as_written;

std::string_view causeOfBadAccess(const RawFinding& raw, const exec::UnitMemory& memory) {
  constexpr std::uint64_t nearNull = 1 << 20;
  const abi::Region& region = memory.regionOf(raw.pointer);
  if (raw.pointer.region == abi::unknownRegion)
    return raw.pointer.offset + nearNull < 2 * nearNull ? "null" : "wild-pointer";
  if (region.address == 0)
    return "null";
  if (region.size == 0 && memory.infoOf(raw.pointer).space == Space::Global)
    return "wild-pointer";
  return raw.size <= memory.room(raw.pointer) ? "misaligned" : "bounds";
}

} // namespace

/// As `exec::Unit::Callback`, but it leaves the unit's clock alone.
template <typename Result, typename... Parameters,
          Result (UnitChecker::*member)(Wave&, Parameters...)>
struct UnitChecker::Hook<member> {
  static Result call(abi::WaveState* state, Parameters... arguments) noexcept {
    auto& item = static_cast<Item&>(*state->check);
    UnitChecker& checker = *item.checker;
    const struct AskToBreak {
      Item& item;
      ~AskToBreak() { item.checker->passOnBreak(item); }
    } afterwards{item};
    try {
      return (checker.*member)(static_cast<Wave&>(*state), arguments...);
    } catch (...) {
      checker.stop_.fail();
      if constexpr (std::is_pointer_v<Result>)
        return item.shadow;
    }
  }
};

UnitChecker::UnitChecker(LaunchChecker& launch, const exec::UnitMemory& memory,
                         std::span<Wave> waves, exec::StopSignal& stop)
    : plan_(launch.plan()), memory_(memory), waves_(waves), stop_(stop), launch_(launch),
      group_(launch_), unit_(waves.front().callbacks), breaks_(launch_.settings().breaks),
      routes_(plan_.kernel.sites.size()), items_(waves.size()),
      value_(std::max(plan_.kernel.scratchRows, 1U) * sizeof(std::uint64_t)),
      shadow_(value_.size()) {
  // Work-items that don't take turns share one frame.
  const Bytes frame = plan_.wavesTakeTurns ? plan_.kernel.privateSize : 0;
  privateShadows_.resize(plan_.kernel.privateSize + frame * (waves.size() - 1));
  for (std::size_t index = 0; index < waves.size(); ++index) {
    items_[index] = {{.begin = &Hook<&UnitChecker::begin>::call,
                      .end = &Hook<&UnitChecker::end>::call,
                      .load = &Hook<&UnitChecker::load>::call,
                      .store = &Hook<&UnitChecker::store>::call,
                      .useUnset = &Hook<&UnitChecker::useUnset>::call,
                      .mark = &Hook<&UnitChecker::mark>::call,
                      .privateShadow = privateShadows_.data() + index * frame,
                      .value = value_.data(),
                      .shadow = shadow_.data()},
                     this};
    waves[index].check = &items_[index];
    waves[index].callbacks.serve = &Hook<&UnitChecker::serve>::call;
    waves[index].callbacks.barrier = &Hook<&UnitChecker::barrier>::call;
  }
}

void UnitChecker::begin(Wave& wave, std::uint32_t /*site*/) {
  group_.beginItem(wave.firstItem, wave.groupId, model::volume(wave.localSize));
  items_[wave.firstItem].borrowed.reset();
  if (wave.firstItem == 0)
    eventTimes_.assign(1, 0);
}

void UnitChecker::end(Wave& /*wave*/, std::uint32_t /*site*/) {
  if (!stop_.wasRaised())
    group_.endItem();
}

std::byte* UnitChecker::privateShadowAt(const Wave& wave, FatPointer pointer) const {
  return wave.check->privateShadow + memory_.infoOf(pointer).offset + pointer.offset;
}

void UnitChecker::notePointerStore(const Wave& wave, FatPointer slot) {
  std::uint64_t address = 0;
  std::memcpy(&address, value_.data(), sizeof address);
  const std::uint64_t region = (address - abi::endOfHostAddresses) >> abi::addressSpacingBits;
  if (region < plan_.kernel.regions.size() && plan_.kernel.regions[region].space == Space::Private)
    launch_.privatePointers()[memory_.dataAt(slot)] = {idOf(wave), address};
}

void UnitChecker::notePointerLoad(const Wave& wave, FatPointer slot) {
  const auto stored = launch_.privatePointers().find(memory_.dataAt(slot));
  if (stored == launch_.privatePointers().end())
    return;
  const LaunchChecker::PrivatePointer& pointer = stored->second;
  if (std::memcmp(stored->first, &pointer.address, sizeof pointer.address) == 0)
    items_[wave.firstItem].borrowed =
        pointer.owner == idOf(wave) ? std::nullopt : std::optional(pointer);
}

void UnitChecker::checkOwner(const Wave& wave, std::uint32_t site, FatPointer pointer) {
  const auto& borrowed = items_[wave.firstItem].borrowed;
  if (!borrowed ||
      memory_.identify({abi::unknownRegion, borrowed->address}).region != pointer.region)
    return;
  const std::string& name = memory_.infoOf(pointer).name;
  launch_.reportThat({FindingKind::OutOfBounds, "wild-pointer", site, name}, idOf(wave),
                     "uses a pointer to {} in the private memory of {}", name,
                     launch_.nameOf(borrowed->owner));
}

bool UnitChecker::reroute(const Wave& wave, std::uint32_t site, FatPointer& pointer) {
  const abi::Site& access = plan_.kernel.sites[site];
  const Bytes size = access.value.size();
  const bool cameFromMemory = pointer.region == abi::unknownRegion;
  pointer = memory_.identify(pointer);
  if (size > memory_.room(pointer))
    return false;
  if (cameFromMemory)
    checkOwner(wave, site, pointer);
  const abi::Region& region = memory_.regionOf(pointer);
  routes_[site] = {.region = pointer.region,
                   .kind = access.kind == SiteKind::Store           ? AccessKind::Write
                           : access.role == as_written::Role::Guess ? AccessKind::AtomicRead
                                                                    : AccessKind::Read,
                   .isPrivate = memory_.infoOf(pointer).space == Space::Private,
                   .isPiece = access.role == as_written::Role::Piece,
                   .size = size,
                   .limit = region.size - size + 1,
                   .address = region.address,
                   .alignmentMask = access.alignment - 1};
  return true;
}

[[gnu::always_inline]] inline const UnitChecker::Route*
UnitChecker::locate(const Wave& wave, std::uint32_t site, FatPointer& pointer) {
  const Route& route = routes_[site];
  if (pointer.region != route.region || pointer.offset >= route.limit) [[unlikely]]
    if (!reroute(wave, site, pointer))
      return nullptr;
  if (((route.address + pointer.offset) & route.alignmentMask) != 0) [[unlikely]]
    reportMisaligned(wave, site, pointer);
  return &route;
}

void UnitChecker::reportMisaligned(const Wave& wave, std::uint32_t site, FatPointer pointer) {
  const abi::Site& access = plan_.kernel.sites[site];
  const std::string& name = memory_.infoOf(pointer).name;
  launch_.reportThat({FindingKind::OutOfBounds, "misaligned", site, name}, idOf(wave),
                     "{} {} of {}, which is misaligned: the type needs a multiple of {}",
                     access.kind == SiteKind::Store ? "writes" : "reads",
                     ByteRange{pointer.offset, access.value.size()}, name, access.alignment);
}

/// The zeros that stand for the other elements count as set, since the overrun is reported.
std::byte* UnitChecker::loadValidPart(const Wave& wave, std::uint32_t site, FatPointer pointer) {
  std::ranges::fill(shadow_, std::byte{});
  // A store to a private variable comes here too, for the address of its shadow.
  if (plan_.kernel.sites[site].kind == SiteKind::Store) {
    storeValidPart(wave, site, pointer);
  } else if (const auto [at, skipped, size] = validPartOf(plan_, site, pointer); size != 0) {
    const ItemAccess access{wave.firstItem, site, at.region, at.offset, size, AccessKind::Read};
    const bool isPrivate = memory_.infoOf(at).space == Space::Private;
    std::memmove(&shadow_[skipped],
                 isPrivate ? privateShadowAt(wave, at) : group_.load(access, &shadow_[skipped]),
                 size);
  }
  return shadow_.data();
}

void UnitChecker::storeValidPart(const Wave& wave, std::uint32_t site, FatPointer pointer) {
  const auto [at, skipped, size] = validPartOf(plan_, site, pointer);
  if (size == 0)
    return;
  if (memory_.infoOf(at).space == Space::Private)
    std::memcpy(privateShadowAt(wave, at), &shadow_[skipped], size);
  else
    group_.store({wave.firstItem, site, at.region, at.offset, size, AccessKind::Write},
                 {memory_.dataAt(at), &value_[skipped]}, &shadow_[skipped], "");
}

[[gnu::always_inline]] inline std::byte*
UnitChecker::load(Wave& wave, std::uint32_t site, std::uint32_t region, std::uint64_t offset) {
  FatPointer pointer{region, offset};
  const Route* route = locate(wave, site, pointer);
  if (route == nullptr)
    return loadValidPart(wave, site, pointer);
  if (route->isPrivate)
    return privateShadowAt(wave, pointer);
  if (!launch_.privatePointers().empty() && route->size == sizeof(std::uint64_t)) [[unlikely]]
    notePointerLoad(wave, pointer);
  return const_cast<std::byte*>(
      group_.load({wave.firstItem, site, pointer.region, pointer.offset, route->size, route->kind},
                  shadow_.data()));
}

[[gnu::always_inline]] inline void UnitChecker::store(Wave& wave, std::uint32_t site,
                                                      std::uint32_t region, std::uint64_t offset,
                                                      abi::ShadowOrigin origin) {
  FatPointer pointer{region, offset};
  const Route* route = locate(wave, site, pointer);
  if (route == nullptr)
    return storeValidPart(wave, site, pointer);
  if (route->isPrivate) {
    std::memcpy(privateShadowAt(wave, pointer), shadow_.data(), route->size);
    return;
  }
  if (route->size == sizeof(std::uint64_t))
    notePointerStore(wave, pointer);
  const bool needsSource = !route->isPiece && !isAllDefined({shadow_.data(), route->size});
  group_.store({wave.firstItem, site, pointer.region, pointer.offset, route->size, route->kind},
               {memory_.dataAt(pointer), value_.data()}, shadow_.data(),
               needsSource ? nameOfOrigin(origin) : "");
}

std::string_view UnitChecker::nameOfOrigin(abi::ShadowOrigin origin) const {
  if (origin >= abi::firstScalarOrigin)
    return plan_.kernel.unsetVariables[origin - abi::firstScalarOrigin];
  return origin == abi::unknownRegion ? "memory" : std::string_view(plan_.infoOf(origin).name);
}

void UnitChecker::useUnset(Wave& wave, std::uint32_t site, std::uint32_t use,
                           abi::ShadowOrigin origin) {
  // In the order of ValueUse.
  static constexpr std::pair<std::string_view, std::string_view> uses[] = {
      {"branch", "branches on"},
      {"address", "computes an address from"},
      {"argument", "gives an async copy or its wait"},
      {"printf", "prints"},
      {"argument", "gives a child kernel"},
      {"branch", "votes with"}};
  const std::string_view source = nameOfOrigin(origin);
  launch_.reportThat({FindingKind::Uninitialized, uses[use].first, site, source}, idOf(wave),
                     "{} an uninitialized value from {}", uses[use].second, source);
}

void UnitChecker::report(const RawFinding& raw) {
  const bool isOfSubGroup = plan_.kernel.sites[*raw.site].kind == SiteKind::Meeting;
  if (raw.kind == FindingKind::BarrierDivergence && !isOfSubGroup) {
    noteDivergence(raw);
    return;
  }
  launch_.report({raw.kind, isOfSubGroup ? "sub-group-function" : causeOfBadAccess(raw, memory_),
                  *raw.site, memory_.infoOf(raw.pointer).name},
                 group_.idOf(raw.item.localIndex),
                 [&](Finding& finding) { finding.message = messageOf(raw, plan_); });
  passOnBreak(items_[raw.item.localIndex]);
}

void UnitChecker::passOnBreak(Item& item) {
  if (breaks_ && launch_.takeBreak())
    item.mustBreak = 1;
}

void UnitChecker::noteDivergence(const RawFinding& raw) {
  const std::span group = waves_.first(model::volume(waves_.front().localSize));
  const auto other = std::ranges::find_if(group, [&](const Wave& wave) {
    return wave.status == Wave::Status::Done || wave.waitSite != raw.site;
  });
  if (other == group.end() || !group_.noteDivergence())
    return;
  const std::string name = launch_.nameOf(idOf(*other));
  divergence_ =
      other->status == Wave::Status::Done
          ? results::Remark{{}, name + " has ended instead"}
          : results::Remark{launch_.sourceOf(other->waitSite), name + " waits here instead"};
}

[[gnu::always_inline]] inline void UnitChecker::barrier(Wave& wave, std::uint32_t site,
                                                        abi::LaneMask mask, std::uint32_t fences) {
  const bool waitsForCopies = std::exchange(items_[wave.firstItem].isWaitingForCopies, false);
  group_.arriveAtBarrier(wave.firstItem, site, fences);
  unit_.barrier(&wave, site, mask, fences);
  if (divergence_) [[unlikely]]
    reportDivergence(wave, site, fences, waitsForCopies);
  group_.leaveBarrier(wave.firstItem);
}

void UnitChecker::reportDivergence(const Wave& wave, std::uint32_t site, std::uint32_t fences,
                                   bool waitsForCopies) {
  const results::Remark other = *std::exchange(divergence_, std::nullopt);
  using Words = std::pair<std::string_view, std::string_view>;
  const Words words = fences == abi::GroupFunctionFence
                          ? Words{"work-group-function", "calls a work-group function"}
                      : waitsForCopies ? Words{"async-copy", "calls wait_group_events"}
                                       : Words{"barrier", "waits at a barrier"};
  launch_.report({FindingKind::BarrierDivergence, words.first, site}, idOf(wave),
                 [&](Finding& finding) {
                   finding.message = fmt::format("{} {} that some of its work-group don't reach",
                                                 launch_.nameOf(idOf(wave)), words.second);
                   finding.remarks.push_back(other);
                 });
}

} // namespace mppasim::check
