#include "device_sim/exec/unit_checks.h"

#include <fmt/core.h>

#include <algorithm>

namespace mppasim::exec {
namespace {

using abi::SiteKind;
using abi::Space;
using check::AccessKind;
using results::Finding;
using results::FindingKind;
namespace as_written = abi::as_written;

std::string_view causeOfBadAccess(const Defect& defect, const UnitMemory& memory) {
  constexpr std::uint64_t nearNull = 1 << 20;
  const abi::Region& region = memory.regionOf(defect.place);
  if (defect.place.region == abi::unknownRegion)
    return defect.place.offset + nearNull < 2 * nearNull ? "null" : "wild-pointer";
  if (region.address == 0)
    return "null";
  if (region.size == 0 && memory.infoOf(defect.place).space == Space::Global)
    return "wild-pointer";
  return defect.size <= memory.room(defect.place) ? "misaligned" : "bounds";
}

} // namespace

check::CheckedLaunch describeForChecker(const LaunchPlan& plan) {
  const abi::KernelLayout& kernel = plan.kernel;
  check::CheckedLaunch launch{kernel.name, plan.range,         {},
                              {},          kernel.hasBarriers, kernel.isAsWritten};
  for (const abi::Site& site : kernel.sites)
    launch.sites.push_back(
        {&site.source, site.kind == SiteKind::CopyIn || site.kind == SiteKind::CopyOut});
  for (std::uint32_t index = 0; index < plan.regions.size(); ++index) {
    const abi::RegionInfo& info = plan.infoOf(index);
    const abi::BufferArgument& buffer = plan.buffers[index];
    const Bytes size = plan.regions[index].size;
    launch.regions.push_back({.name = info.name,
                              .size = size,
                              .isLocal = info.space == Space::Local,
                              .isInternal = info.isInternal,
                              .startsDefined = info.isInternal || info.isByValue,
                              .holdsStructs = info.holdsStructs,
                              .allocation = buffer.allocation,
                              .allocationSize = buffer.allocationSize,
                              .origin = buffer.origin + buffer.size - size,
                              .mayBeRead = buffer.mayBeRead,
                              .mayBeWritten = buffer.mayBeWritten});
  }
  return launch;
}

/// As `Unit::Callback`, but it leaves the unit's clock alone.
template <typename Result, typename... Parameters,
          Result (UnitChecks::*member)(Strand&, Parameters...)>
struct UnitChecks::Hook<member> {
  static Result call(abi::StrandState* state, Parameters... arguments) noexcept {
    auto& item = static_cast<Item&>(*state->check);
    UnitChecks& checks = *item.checks;
    const struct AskToBreak {
      Item& item;
      ~AskToBreak() { item.checks->passOnBreak(item); }
    } afterwards{item};
    try {
      return (checks.*member)(static_cast<Strand&>(*state), arguments...);
    } catch (...) {
      checks.failure_ = std::current_exception();
      checks.stop_.raise();
      if constexpr (std::is_pointer_v<Result>)
        return item.shadow;
    }
  }
};

UnitChecks::UnitChecks(const LaunchPlan& plan, const UnitMemory& memory, std::span<Strand> strands,
                       StopSignal& stop)
    : plan_(plan), memory_(memory), strands_(strands), stop_(stop), launch_(*plan.checker),
      group_(launch_), unit_(strands.front().callbacks), breaks_(launch_.settings().breaks),
      routes_(plan.kernel.sites.size()), items_(strands.size()),
      value_(std::max(plan.kernel.scratchRows, 1U) * sizeof(std::uint64_t)),
      shadow_(value_.size()) {
  // Work-items that don't take turns share one frame.
  const Bytes frame = strands.front().fiber ? plan.kernel.privateSize : 0;
  privateShadows_.resize(plan.kernel.privateSize + frame * (strands.size() - 1));
  for (std::size_t index = 0; index < strands.size(); ++index) {
    items_[index] = {{.begin = &Hook<&UnitChecks::begin>::call,
                      .end = &Hook<&UnitChecks::end>::call,
                      .load = &Hook<&UnitChecks::load>::call,
                      .store = &Hook<&UnitChecks::store>::call,
                      .useUnset = &Hook<&UnitChecks::useUnset>::call,
                      .mark = &Hook<&UnitChecks::mark>::call,
                      .hostAddress = &Hook<&UnitChecks::hostAddress>::call,
                      .privateShadow = privateShadows_.data() + index * frame,
                      .value = value_.data(),
                      .shadow = shadow_.data()},
                     this};
    strands[index].check = &items_[index];
    strands[index].callbacks.serve = &Hook<&UnitChecks::serve>::call;
    strands[index].callbacks.barrier = &Hook<&UnitChecks::barrier>::call;
  }
}

void UnitChecks::finish() const {
  if (failure_)
    std::rethrow_exception(failure_);
}

void UnitChecks::begin(Strand& strand, std::uint32_t /*site*/) {
  group_.beginItem(strand.firstItem, strand.groupId, model::volume(strand.localSize));
  if (strand.firstItem == 0)
    eventTimes_.assign(1, 0);
}

void UnitChecks::end(Strand& /*strand*/, std::uint32_t /*site*/) {
  if (!stop_.wasRaised())
    group_.endItem();
}

std::byte* UnitChecks::privateShadowAt(const Strand& strand, FatPointer place) const {
  return strand.check->privateShadow + memory_.infoOf(place).offset + place.offset;
}

bool UnitChecks::reroute(std::uint32_t site, FatPointer& place) {
  const abi::Site& access = plan_.kernel.sites[site];
  const Bytes size = access.value.size();
  place = memory_.identify(place);
  if (size > memory_.room(place))
    return false;
  const abi::Region& region = memory_.regionOf(place);
  routes_[site] = {.region = place.region,
                   .kind = access.kind == SiteKind::Store           ? AccessKind::Write
                           : access.role == as_written::Role::Guess ? AccessKind::AtomicRead
                                                                    : AccessKind::Read,
                   .isPrivate = memory_.infoOf(place).space == Space::Private,
                   .isPiece = access.role == as_written::Role::Piece,
                   .size = size,
                   .limit = region.size - size + 1,
                   .address = region.address,
                   .alignmentMask = access.alignment - 1};
  return true;
}

[[gnu::always_inline]] inline const UnitChecks::Route*
UnitChecks::locate(const Strand& strand, std::uint32_t site, FatPointer& place) {
  const Route& route = routes_[site];
  if (place.region != route.region || place.offset >= route.limit) [[unlikely]]
    if (!reroute(site, place))
      return nullptr;
  if (((route.address + place.offset) & route.alignmentMask) != 0) [[unlikely]]
    reportMisaligned(strand, site, place);
  return &route;
}

void UnitChecks::reportMisaligned(const Strand& strand, std::uint32_t site, FatPointer place) {
  const abi::Site& access = plan_.kernel.sites[site];
  const std::string& name = memory_.infoOf(place).name;
  launch_.report(
      {FindingKind::OutOfBounds, "misaligned", site, name}, idOf(strand), [&](Finding& finding) {
        finding.message = fmt::format(
            "{} {} {} of {}, which is misaligned: the type needs a multiple of {}",
            launch_.nameOf(idOf(strand)), access.kind == SiteKind::Store ? "writes" : "reads",
            check::describeBytes({place.offset, access.value.size()}), name, access.alignment);
      });
}

[[gnu::always_inline]] inline std::byte*
UnitChecks::load(Strand& strand, std::uint32_t site, std::uint32_t region, std::uint64_t offset) {
  FatPointer place{region, offset};
  const Route* route = locate(strand, site, place);
  if (route == nullptr)
    return static_cast<std::byte*>(std::memset(shadow_.data(), 0, shadow_.size()));
  if (route->isPrivate)
    return privateShadowAt(strand, place);
  return const_cast<std::byte*>(
      group_.load({strand.firstItem, site, place.region, place.offset, route->size, route->kind},
                  shadow_.data()));
}

[[gnu::always_inline]] inline void UnitChecks::store(Strand& strand, std::uint32_t site,
                                                     std::uint32_t region, std::uint64_t offset,
                                                     abi::ShadowOrigin origin) {
  FatPointer place{region, offset};
  const Route* route = locate(strand, site, place);
  if (route == nullptr)
    return;
  if (route->isPrivate) {
    std::memcpy(privateShadowAt(strand, place), shadow_.data(), route->size);
    return;
  }
  const bool needsSource = !route->isPiece && !check::isAllDefined({shadow_.data(), route->size});
  group_.store({strand.firstItem, site, place.region, place.offset, route->size, route->kind},
               {memory_.dataAt(place), value_.data()}, shadow_.data(),
               needsSource ? nameOfOrigin(origin) : "");
}

std::string_view UnitChecks::nameOfOrigin(abi::ShadowOrigin origin) const {
  if (origin >= abi::firstScalarOrigin)
    return plan_.kernel.unsetVariables[origin - abi::firstScalarOrigin];
  return origin == abi::unknownRegion ? "memory" : std::string_view(plan_.infoOf(origin).name);
}

void UnitChecks::useUnset(Strand& strand, std::uint32_t site, std::uint32_t use,
                          abi::ShadowOrigin origin) {
  // In the order of ValueUse.
  static constexpr std::pair<std::string_view, std::string_view> uses[] = {
      {"branch", "branches on"},
      {"address", "computes an address from"},
      {"argument", "gives an async copy or its wait"},
      {"printf", "prints"}};
  const std::string_view source = nameOfOrigin(origin);
  launch_.report({FindingKind::Uninitialized, uses[use].first, site, source}, idOf(strand),
                 [&](Finding& finding) {
                   finding.message =
                       fmt::format("{} {} an uninitialized value from {}",
                                   launch_.nameOf(idOf(strand)), uses[use].second, source);
                 });
}

std::byte* UnitChecks::hostAddress(Strand& strand, std::uint64_t address) {
  const FatPointer place = memory_.identify({abi::unknownRegion, address});
  if (place.region == abi::unknownRegion)
    return nullptr;
  const abi::RegionInfo& info = memory_.infoOf(place);
  return info.space == Space::Private ? strand.privateMemory + info.offset + place.offset
                                      : memory_.dataAt(place);
}

void UnitChecks::report(const Defect& defect) {
  if (defect.kind == FindingKind::BarrierDivergence) {
    noteDivergence(defect);
    return;
  }
  launch_.report({defect.kind, causeOfBadAccess(defect, memory_), *defect.site,
                  memory_.infoOf(defect.place).name},
                 group_.idOf(defect.item.localIndex),
                 [&](Finding& finding) { finding.message = messageOf(defect, plan_); });
  passOnBreak(items_[defect.item.localIndex]);
}

void UnitChecks::passOnBreak(Item& item) {
  if (breaks_ && launch_.takeBreak())
    item.mustBreak = 1;
}

void UnitChecks::noteDivergence(const Defect& defect) {
  const std::span group = strands_.first(model::volume(strands_.front().localSize));
  const auto other = std::ranges::find_if(group, [&](const Strand& strand) {
    return strand.status == Strand::Status::Done || strand.barrierSite != defect.site;
  });
  if (other == group.end() || !group_.noteDivergence())
    return;
  const std::string name = launch_.nameOf(idOf(*other));
  divergence_ = {defect, other->status == Strand::Status::Done
                             ? results::Remark{{}, name + " has ended instead"}
                             : results::Remark{launch_.sourceOf(other->barrierSite),
                                               name + " waits here instead"}};
}

[[gnu::always_inline]] inline void UnitChecks::barrier(Strand& strand, std::uint32_t site,
                                                       abi::LaneMask mask, std::uint32_t fences) {
  const bool waitsForCopies = std::exchange(items_[strand.firstItem].isWaitingForCopies, false);
  group_.arriveAtBarrier(strand.firstItem, site, fences);
  unit_.barrier(&strand, site, mask, fences);
  if (divergence_) [[unlikely]]
    reportDivergence(strand, site, fences, waitsForCopies);
  group_.leaveBarrier(strand.firstItem);
}

void UnitChecks::reportDivergence(const Strand& strand, std::uint32_t site, std::uint32_t fences,
                                  bool waitsForCopies) {
  const results::Remark other = std::exchange(divergence_, std::nullopt)->other;
  using Words = std::pair<std::string_view, std::string_view>;
  const Words words = fences == abi::groupFunctionFence
                          ? Words{"work-group-function", "calls a work-group function"}
                      : waitsForCopies ? Words{"async-copy", "calls wait_group_events"}
                                       : Words{"barrier", "waits at a barrier"};
  launch_.report({FindingKind::BarrierDivergence, words.first, site}, idOf(strand),
                 [&](Finding& finding) {
                   finding.message = fmt::format("{} {} that some of its work-group don't reach",
                                                 launch_.nameOf(idOf(strand)), words.second);
                   finding.remarks.push_back(other);
                 });
}

} // namespace mppasim::exec
