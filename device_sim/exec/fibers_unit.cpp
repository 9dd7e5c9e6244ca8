// The fibers engine: a strand is one work-item, and each PE has the model's own cache.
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
  FibersUnit(const LaunchPlan& plan, StopSignal& stop) : Unit(plan, stop, 1, 1) {
    hints_.resize(plan.pes);
    for (unsigned pe = 0; pe < plan.pes; ++pe)
      caches_.emplace_back(plan.device, pe, clock_, &probe_);
    for (Strand& strand : strands_) {
      strand.callbacks.resolve = &Callback<&FibersUnit::resolve>::call;
      strand.hints = &hints_[strand.firstPe];
    }
  }

private:
  std::byte* resolve(Strand& strand, std::uint32_t site, std::uint32_t region,
                     std::uint64_t offset) {
    const abi::Site& access = plan_.kernel.sites[site];
    const bool isWrite = access.kind == abi::SiteKind::Store;
    const Bytes size = access.value.size();
    FatPointer place{region, offset};
    if (!admit(strand, 0, site, place, size, isWrite))
      return static_cast<std::byte*>(std::memset(strand.scratch, 0, size));

    const abi::RegionInfo& info = memory_.infoOf(place);
    if (info.space == abi::Space::Private)
      return strand.privateMemory + info.offset + place.offset;
    if (info.space == abi::Space::Global) {
      blame(strand, site, place.region);
      probe_.tell(&model::UnitProbe::use, site, place.region, size);
      if (Cache::writesThrough && isWrite)
        model::writeThrough(clock_, probe_, {strand.firstPe}, size);
      else
        for (Page page = memory_.pageAt(place); page <= memory_.pageAt(place, size - 1); ++page)
          touch(strand.firstPe, page, isWrite);
    }
    return memory_.dataAt(place);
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
