// The fibers engine: a wave has a single work-item, and each PE has the model's own cache.
#include "device_sim/exec/unit.h"
#include "device_sim/model/memory_system.h"

#include <cstring>

namespace mppasim::exec {
namespace {

using abi::PageHints;
using model::Page;

template <model::PeCache Cache>
class FibersUnit final : public Unit {
public:
  FibersUnit(const LaunchPlan& plan, StopSignal& stop) : Unit(plan, stop) {
    hints_.resize(plan.pes);
    for (unsigned pe = 0; pe < plan.pes; ++pe)
      caches_.emplace_back(plan.device, pe, clock_, &probes_);
    for (Wave& wave : waves_) {
      wave.callbacks.resolve = &Callback<&FibersUnit::resolve>::call;
      wave.hints = &hints_[wave.firstPe];
    }
  }

private:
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
      if (Cache::writesThrough && isWrite)
        model::writeThrough(clock_, probes_, {wave.firstPe}, size);
      else
        for (Page page = memory_.pageAt(pointer); page <= memory_.pageAt(pointer, size - 1); ++page)
          touch(wave.firstPe, page, isWrite);
    }
    return memory_.dataAt(pointer);
  }

  void touch(unsigned pe, Page page, bool isWrite) {
    if (const std::optional<Page> evicted = caches_[pe].touch(page, isWrite))
      forget(pe, *evicted);
    hints_[pe].readable[page % PageHints::slots] = page;
    if (isWrite)
      hints_[pe].writable[page % PageHints::slots] = page;
  }

  void prefetch(unsigned pe, Page page) override {
    if (const std::optional<Page> evicted = caches_[pe].prefetch(page))
      forget(pe, *evicted);
  }

  void flushPages() override {
    for (unsigned pe = 0; pe < caches_.size(); ++pe) {
      caches_[pe].forEachHeld([&](Page page) { forget(pe, page); });
      caches_[pe].flush();
    }
  }

  /// No buffer has page 0, so that marks an empty slot.
  void forget(unsigned pe, Page page) {
    hints_[pe].readable[page % PageHints::slots] = 0;
    hints_[pe].writable[page % PageHints::slots] = 0;
  }

  std::vector<Cache> caches_;
  std::vector<PageHints> hints_;
};

} // namespace

std::unique_ptr<Unit> makeFibersUnit(const LaunchPlan& plan, StopSignal& stop) {
  return model::withCacheOf(
      plan.device, [&]<typename Cache>(std::type_identity<Cache>) -> std::unique_ptr<Unit> {
        return std::make_unique<FibersUnit<Cache>>(plan, stop);
      });
}

} // namespace mppasim::exec
