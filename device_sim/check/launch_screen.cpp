// The checker follows one work-item at a time and remembers enough to explain what it finds. Most
// launches have nothing to find, so they first run in lockstep under this screen, which only has to
// be sure of that. It has a doubt wherever the checker might report something:
//
// - an access that is out of bounds, misaligned, or against its buffer's flags;
// - a load of memory that isn't set, even if the value is never used;
// - accesses that no barrier orders and that could race, whatever atomics and fences say;
// - a barrier that diverges, and what codegen/check/screen_notes.cpp adds.
//
// The first doubt stops the run. Memory is then put back, and the checker runs the launch from its
// start. So every finding comes from the checker.
#include "device_sim/check/launch_screen.h"

#include "device_sim/abi/screen_state.h"

#include <algorithm>

namespace mppasim::check {

using abi::LaneMask;
using abi::ScreenNote;

namespace {

std::span<std::byte> bytesOf(const abi::BufferArgument& buffer) {
  return {buffer.allocationData + buffer.origin, buffer.size};
}

} // namespace

class LaunchScreen::Unit final : public exec::UnitChecks, abi::ScreenState {
public:
  Unit(LaunchScreen& launch, std::span<exec::Wave> waves, exec::StopSignal& stop)
      : abi::ScreenState{&call<&Unit::screenAccess>, &call<&Unit::takeNote>}, launch_(launch),
        plan_(launch.plan_), stop_(stop), firstWave_(waves.data()), waves_(waves.size()),
        routes_(plan_.kernel.sites.size()) {
    for (exec::Wave& wave : waves)
      wave.screen = this;
  }

  void report(const exec::RawFinding& /*finding*/) override { stop_.raise(); }
  // Kernels that would call these aren't screened.
  void fenceSubGroup(const exec::Meeting& /*meeting*/, unsigned /*firstItem*/) override {
    stop_.raise();
  }
  void copy(std::uint32_t /*site*/, exec::FatPointer /*to*/,
            std::optional<exec::FatPointer> /*from*/, Bytes /*size*/) override {
    stop_.raise();
  }

private:
  using Epochs = std::array<std::uint32_t, 2>; ///< By `SharedSpace`.

  struct OwnState {
    Epochs epochs{};
    std::vector<std::uint16_t> setLanes; ///< For each byte of the private frame.
  };

  /// What a site needs to know of the region that it used last.
  struct Route {
    std::uint32_t region = abi::unknownRegion;
    AccessKind kind = AccessKind::Read;
    SharedSpace space = SharedSpace::Local;
    ScreenedMemory* memory = nullptr; ///< Null for private memory.
    Bytes origin = 0;
    Bytes size = 0;
    Bytes limit = 0; ///< Offsets below it are allowed.
    Bytes alignmentMask = 0;
  };

  /// `member` gives false for a doubt.
  template <auto member>
  static void call(abi::WaveState* state, auto... arguments) noexcept {
    auto& unit = static_cast<Unit&>(*state->screen);
    try {
      if (!unit.stop_.wasRaised() &&
          !(unit.*member)(static_cast<exec::Wave&>(*state->current), arguments...))
        unit.stop_.raise();
    } catch (const std::bad_alloc&) {
      unit.stop_.raise();
    }
  }

  OwnState& ownStateOf(const exec::Wave& wave) { return waves_[&wave - firstWave_]; }

  [[gnu::noinline]] Route routeFor(std::uint32_t site, std::uint32_t region) {
    const abi::Site& access = plan_.kernel.sites[site];
    const abi::RegionInfo& info = plan_.infoOf(region);
    const Bytes size = access.value.size();
    const bool isAtomic = access.kind == abi::SiteKind::Atomic;
    Route route{.region = region,
                .kind = isAtomic                              ? AccessKind::AtomicWrite
                        : access.kind == abi::SiteKind::Store ? AccessKind::Write
                                                              : AccessKind::Read,
                .origin = info.offset,
                .size = size,
                .alignmentMask = (isAtomic ? size : access.alignment) - 1};
    const abi::Region& bounds = plan_.regions[region];
    const abi::BufferArgument& flags = plan_.buffers[region];
    if (size > bounds.size || (bounds.address & route.alignmentMask) != 0 ||
        (writes(route.kind) && !flags.mayBeWritten) ||
        (route.kind != AccessKind::Write && !flags.mayBeRead))
      return route;
    route.limit = bounds.size - size + 1;

    if (info.space == abi::Space::Global) {
      const Buffer& buffer = launch_.buffers_[region];
      buffer.global->namesAtSites.try_emplace(site, info.name);
      route.space = SharedSpace::Global;
      route.memory = buffer.memory;
      route.origin = buffer.origin;
    } else if (info.space == abi::Space::Local) {
      using enum ScreenedMemory::Kind;
      route.memory =
          &local_.try_emplace(region, info.isByValue ? Arguments : Local, bounds.size, groupSize_)
               .first->second;
      route.origin = 0;
    }
    return route;
  }

  bool screenAccess(const exec::Wave& wave, std::uint32_t site, LaneMask lanes,
                    std::uint32_t region) {
    Route& route = routes_[site];
    if (route.region != region) [[unlikely]]
      route = routeFor(site, region);
    const abi::Lanes<std::uint64_t>& offsets = wave.scratch[abi::OffsetRow].cells;
    Bytes anyBits = 0;
    Bytes commonBits = ~Bytes{0};
    Bytes furthest = 0;
    exec::forEachLane(lanes, [&](unsigned lane) {
      anyBits |= offsets[lane];
      commonBits &= offsets[lane];
      furthest = std::max(furthest, offsets[lane]);
    });
    if (furthest >= route.limit || (anyBits & route.alignmentMask) != 0)
      return false;

    OwnState& own = ownStateOf(wave);
    if (route.memory == nullptr) {
      if (anyBits == commonBits)
        return usePrivate(own, route, anyBits, lanes);
      bool isSet = true;
      exec::forEachLane(lanes, [&](unsigned lane) {
        isSet &= usePrivate(own, route, offsets[lane], 1U << lane);
      });
      return isSet;
    }
    if (anyBits == commonBits) // Two lanes stand for all that share an address.
      lanes = std::bit_floor(lanes) | (lanes & -lanes);
    const auto space = static_cast<unsigned>(route.space);
    return route.memory->admit({offsets, lanes, route.origin, anyBits, route.size, site, route.kind,
                                wave.firstItem, own.epochs[space], firstOfGroup_[space]});
  }

  static bool usePrivate(OwnState& own, const Route& route, Bytes offset, LaneMask lanes) {
    LaneMask unset = 0;
    for (std::uint16_t& set : std::span(own.setLanes).subspan(route.origin + offset, route.size)) {
      set |= route.kind == AccessKind::Write ? lanes : 0;
      unset |= lanes & ~LaneMask{set};
    }
    return unset == 0;
  }

  /// A group's first wave comes first to its start and to each barrier.
  bool takeNote(const exec::Wave& wave, ScreenNote note, LaneMask lanes, std::uint64_t value) {
    OwnState& own = ownStateOf(wave);
    const bool isFirst = &wave == firstWave_;
    switch (note) {
    case ScreenNote::Doubt: return false;
    case ScreenNote::Begin:
      if (isFirst)
        beginGroup();
      own.epochs = firstOfGroup_;
      own.setLanes.resize(plan_.kernel.privateSize);
      break;
    case ScreenNote::Barrier:
      for (const SharedSpace space : {SharedSpace::Local, SharedSpace::Global})
        own.epochs[static_cast<unsigned>(space)] += (value & fenceFor(space)) != 0 ? 1 : 0;
      break;
    case ScreenNote::Iteration:
      iteration_ = isFirst ? value : iteration_;
      return value == iteration_;
    case ScreenNote::Birth: {
      const abi::RegionInfo& variable = plan_.kernel.regions[value];
      for (std::uint16_t& set : std::span(own.setLanes).subspan(variable.offset, variable.size))
        set &= ~lanes;
      return true;
    }
    }
    launch_.lastEpoch_ = std::max(launch_.lastEpoch_, own.epochs.back());
    return std::ranges::max(own.epochs) <= mostEpochs_;
  }

  void beginGroup() {
    std::uint32_t lastLocal = waves_.front().epochs.front();
    if (lastLocal > mostEpochs_ / 2) {
      lastLocal = 0;
      for (auto& [region, memory] : local_)
        memory.forget();
    }
    firstOfGroup_ = {lastLocal + 1, launch_.lastEpoch_ + 1};
  }

  LaunchScreen& launch_;
  const exec::LaunchPlan& plan_;
  exec::StopSignal& stop_;
  std::uint64_t groupSize_ = model::volume(plan_.range.local);
  std::uint32_t mostEpochs_ = ScreenedMemory::lastEpoch(groupSize_);
  const exec::Wave* firstWave_;
  std::vector<OwnState> waves_;
  std::vector<Route> routes_; ///< By site.
  std::map<std::uint32_t, ScreenedMemory> local_;
  Epochs firstOfGroup_{};
  std::uint64_t iteration_ = 0;
};

std::unique_ptr<exec::Screen> Checker::beginScreen(const exec::LaunchPlan& plan) {
  return LaunchScreen::takes(*this, plan) ? std::make_unique<LaunchScreen>(*this, starting_, plan)
                                          : nullptr;
}

bool LaunchScreen::takes(Checker& checker, const exec::LaunchPlan& plan) {
  return plan.kernel.sites.size() < ScreenedMemory::mostSites &&
         std::ranges::none_of(
             plan.buffers,
             [&](const abi::BufferArgument& buffer) {
               return buffer.allocation != 0 &&
                      (buffer.isInHostMemory ||
                       !checker.allocation(buffer.allocation, buffer.allocationSize, true)
                            ->mappings.empty());
             });
}

LaunchScreen::LaunchScreen(Checker& checker, LaunchOrigin origin, const exec::LaunchPlan& plan)
    : plan_(plan), launch_(checker, origin, plan), buffers_(plan.regions.size()) {
  struct Needs {
    bool isWritten = false;
    bool isSet = true;
  };
  std::map<LaunchChecker::GlobalMemory*, Needs> needs;
  for (std::uint32_t region = 0; region < plan.kernel.regions.size(); ++region) {
    const abi::BufferArgument& argument = plan.buffers[region];
    if (argument.allocation == 0)
      continue;
    const abi::Region& bounds = plan.regions[region];
    Buffer& buffer = buffers_[region];
    buffer.global = &launch_.globalMemory(argument);
    buffer.origin = argument.origin + argument.size - bounds.size;
    needs[buffer.global].isSet &=
        buffer.global->allocation->shadow.isDefined(buffer.origin, bounds.size);
    needs[buffer.global].isWritten |= !plan.kernel.regions[region].isOnlyRead;
  }
  for (std::size_t region = 0; region < buffers_.size(); ++region) {
    Buffer& buffer = buffers_[region];
    if (buffer.global == nullptr)
      continue;
    using enum ScreenedMemory::Kind;
    const Allocation& allocation = *buffer.global->allocation;
    const auto [isWritten, isSet] = needs[buffer.global];
    // A stray store may reach any argument in its allocation, and before the argument's pointer.
    if (const std::span whole = bytesOf(plan.buffers[region]); isWritten)
      buffer.before.assign(whole.begin(), whole.end());
    buffer.memory =
        &memories_
             .try_emplace(buffer.global, isWritten ? Global : Input, allocation.size,
                          model::volume(plan.range.local), isSet ? nullptr : &allocation.shadow)
             .first->second;
  }
}

std::unique_ptr<exec::UnitChecks> LaunchScreen::checkUnit(const exec::UnitMemory& /*memory*/,
                                                          std::span<exec::Wave> waves,
                                                          exec::StopSignal& stop) {
  return std::make_unique<Unit>(*this, waves, stop);
}

void LaunchScreen::finish() {
  for (const auto& [global, memory] : memories_) {
    global->screened = memory.footprints();
    for (const auto& [use, bytes] : *global->screened)
      if (use.second == AccessKind::Write)
        bytes.forEachRange([&](ByteRange range) {
          global->allocation->shadow.fill(range.offset, range.size, true);
        });
  }
  launch_.finish();
}

void LaunchScreen::undo() {
  for (std::size_t region = 0; region < buffers_.size(); ++region) {
    const std::vector<std::byte>& before = buffers_[region].before;
    std::byte* start = bytesOf(plan_.buffers[region]).data();
    // Memory that wasn't written may be read-only on the host.
    if (!before.empty() && std::memcmp(start, before.data(), before.size()) != 0)
      std::ranges::copy(before, start);
  }
}

} // namespace mppasim::check
