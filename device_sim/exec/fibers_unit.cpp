// The fibers engine: a wave has a single work-item, and each PE has the model's own cache.
#include "device_sim/exec/unit.h"
#include "device_sim/model/pe_cache.h"

#include <cstring>

namespace mppasim::exec {
namespace {

using abi::PageHints;
using model::Page;

class FibersUnit final : public Unit {
public:
  FibersUnit(const LaunchPlan& plan, StopSignal& stop) : Unit(plan, stop) {
    hints_.resize(plan.pes);
    caches_.reserve(plan.pes);
    for (unsigned pe = 0; pe < plan.pes; ++pe)
      caches_.emplace_back(plan.device, pe, clock_, probes_);
    for (Wave& wave : waves_) {
      wave.callbacks.resolve = &Callback<&FibersUnit::resolve>::call;
      wave.callbacks.hostAddress = &Callback<&FibersUnit::hostAddress>::call;
      wave.callbacks.atLine = &Callback<&FibersUnit::atLine>::call;
      wave.callbacks.afterStop = &Callback<&FibersUnit::afterStop>::call;
      wave.hints = &hints_[wave.firstPe];
    }
    if (plan.kernel.isStepped) {
      debugger_ = std::make_unique<GroupDebugger>(
          plan, waves_, [this](unsigned pe) { return caches_[pe].frames(); });
      attach(*debugger_);
    }
  }

private:
  struct Forget {
    PageHints& hints;

    /// No buffer has page 0, so that marks an empty slot.
    void operator()(Page page) const {
      for (auto* slots : {&hints.readable, &hints.writable})
        if (std::uint32_t& slot = (*slots)[page % PageHints::slots]; slot == page)
          slot = 0;
    }
  };

  std::byte* resolve(Wave& wave, std::uint32_t site, std::uint32_t region, std::uint64_t offset) {
    const abi::Site& access = plan_.kernel.sites[site];
    const bool isWrite = access.kind == abi::SiteKind::Store;
    const Bytes size = access.value.size();
    FatPointer pointer{region, offset};
    if (!memory_.admit(wave, 0, site, pointer, size, isWrite)) {
      auto* value = reinterpret_cast<std::byte*>(wave.scratch);
      memory_.moveValidPart(wave, 0, site, pointer, value);
      return value;
    }

    const abi::RegionInfo& info = memory_.infoOf(pointer);
    if (info.space == abi::Space::Private)
      return wave.privateMemory + info.offset + pointer.offset;
    if (info.space == abi::Space::Global) {
      wave.attribute(probes_, site, pointer.region);
      probes_.tell(&model::UnitProbe::use, site, pointer.region, size);
    }
    if (!plan_.kernel.isPaged(info.space))
      return memory_.dataAt(pointer);
    if (plan_.isCached(info.space, isWrite))
      for (Page page = memory_.pageAt(pointer); page <= memory_.pageAt(pointer, size - 1); ++page)
        touch(wave.firstPe, page, isWrite);
    else
      accessDirectly(access, info.space, wave.firstPe,
                     memory_.regionOf(pointer).pagedAt + pointer.offset);
    return memory_.dataAt(pointer);
  }

  std::byte* hostAddress(Wave& wave, std::uint64_t address) {
    const FatPointer pointer = memory_.identify({abi::unknownRegion, address});
    if (pointer.region == abi::unknownRegion)
      return nullptr;
    const abi::RegionInfo& info = memory_.infoOf(pointer);
    return info.space == abi::Space::Private ? wave.privateMemory + info.offset + pointer.offset
                                             : memory_.dataAt(pointer);
  }
  abi::LineTurn atLine(Wave& wave, std::uint32_t line) { return debugger_->atLine(wave, line); }
  abi::LineTurn afterStop(Wave& wave) { return debugger_->afterStop(wave); }

  void touch(unsigned pe, Page page, bool isWrite) {
    hints_[pe].readable[page % PageHints::slots] = page;
    if (isWrite)
      hints_[pe].writable[page % PageHints::slots] = page;
    caches_[pe].touch(page, isWrite, Forget{hints_[pe]});
  }

  void prefetch(unsigned pe, Page page) override {
    caches_[pe].prefetch(page, model::Prefetcher::Kernel, Forget{hints_[pe]});
  }

  void flushPages() override {
    for (unsigned pe = 0; pe < caches_.size(); ++pe)
      caches_[pe].flush(Forget{hints_[pe]});
  }

  void dropLocalLines() override {
    for (unsigned pe = 0; pe < caches_.size(); ++pe)
      caches_[pe].dropLocalLines(Forget{hints_[pe]});
  }

  [[nodiscard]] std::uint64_t loadMisses(unsigned pe) const override {
    return caches_[pe].loadMisses();
  }

  std::vector<model::PeCache> caches_;
  std::vector<PageHints> hints_;
  std::unique_ptr<GroupDebugger> debugger_;
};

} // namespace

std::unique_ptr<Unit> makeFibersUnit(const LaunchPlan& plan, StopSignal& stop) {
  return std::make_unique<FibersUnit>(plan, stop);
}

} // namespace mppasim::exec
