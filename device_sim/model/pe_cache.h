// The first level of the memory hierarchy: the pages or lines that one PE holds.
#pragma once

#include "device_sim/model/cache_sets.h"
#include "device_sim/model/probe.h"
#include "device_sim/model/set_list.h"
#include "device_sim/model/unit_clock.h"

#include <unordered_map>
#include <utility>
#include <vector>

namespace mppasim::model {

/// It depends on its own PE's accesses alone, charges the unit's clock and tells the probes. Only
/// tags are kept, and lines count as pages here.
///
/// Generated code skips the call for an access that would change nothing. So a caller may take an
/// access to be free from just before its `touch`, until the page is passed to `forget`. Under LRU
/// that happens as soon as another page of the set is used.
class PeCache {
public:
  PeCache(const config::Device& device, unsigned pe, UnitClock& clock, const Probes& probes);

  /// Not for a store that is written through.
  [[gnu::always_inline]] void touch(Page page, bool isWrite, auto forget) {
    const std::uint32_t index = sets_.indexOf(page);
    const Sets::Set set = sets_[index];
    Frame* frame = Sets::find(set, page);
    if (frame == nullptr) {
      const Frame leaving = replace(index, {page, isWrite}, forget);
      if (*probes_) [[unlikely]]
        tellMiss(page, isWrite, leaving.block);
      if (leaving.isDirty)
        clock_->evictDirty(pe_, leaving.block);
      clock_->miss(pe_, page);
      loadMisses_ += isWrite ? 0 : 1;
      if (prefetchDepth_ != 0 && !clock_->isLocal(page)) [[unlikely]]
        for (Page next = page + 1; next <= page + prefetchDepth_; ++next)
          prefetch(next, Prefetcher::Cache, forget);
      return;
    }
    if (sets_.ordersByUse() && frame != set.data())
      forget(set.front().block);
    if (Frame& used = sets_.use(set, *frame); used.isArriving || (isWrite && !used.isDirty))
      useFirstTime(used, isWrite);
  }

  void prefetch(Page page, Prefetcher prefetcher, auto forget) {
    const std::uint32_t index = sets_.indexOf(page);
    if (Sets::find(sets_[index], page) == nullptr)
      startPrefetch(page, prefetcher, replace(index, {.block = page, .isArriving = true}, forget));
  }

  [[nodiscard]] std::uint64_t loadMisses() const { return loadMisses_; }

  /// For a debugger: `pagesPerPe` of `Frame`.
  const std::byte* frames() { return std::as_bytes(sets_.all()).data(); }

  /// Writes back and drops every page.
  void flush(auto forget) {
    drop(usedSets_, noPage, forget);
    sets_.restartDraws();
  }
  /// The same for the lines of local memory, which others may have written by the end of a phase.
  void dropLocalLines(auto forget) { drop(localSets_, clock_->firstLocalPage(), forget); }

private:
  /// It has no padding, so that it moves as one word.
  struct alignas(8) Frame {
    Page block = noPage;
    std::uint16_t isDirty = 0;
    std::uint16_t isArriving = 0; ///< It was prefetched, and hasn't been used yet.
  };
  using Sets = CacheSets<Frame>;

  /// Gives the frame that had to leave, which may be empty.
  [[gnu::always_inline]] Frame replace(std::uint32_t index, Frame arriving, auto forget) {
    const Sets::Set set = sets_[index];
    const Page newest = set.front().block;
    const Frame leaving = std::exchange(sets_.makeRoom(set), arriving);
    if (const Page stale = sets_.ordersByUse() ? newest : leaving.block; stale != noPage)
      forget(stale);
    if (newest == noPage)
      usedSets_.add(index);
    if (clock_->isLocal(arriving.block))
      localSets_.add(index);
    if (leaving.isArriving) [[unlikely]]
      arrivals_.erase(leaving.block);
    return leaving;
  }

  /// Drops the pages from `lowest` up, and empties the list.
  void drop(SetList& list, Page lowest, auto forget) {
    list.takeEach([&](std::uint32_t index) {
      const Sets::Set set = sets_[index];
      auto kept = set.begin();
      for (auto place = kept; place != set.end() && !Sets::isEmpty(*place); ++place) {
        const Frame frame = std::exchange(*place, {});
        if (frame.block < lowest) {
          *kept++ = frame;
        } else {
          forget(frame.block);
          release(frame);
        }
      }
    });
  }

  void useFirstTime(Frame& frame, bool isWrite);
  void startPrefetch(Page page, Prefetcher prefetcher, Frame leaving);
  void release(Frame frame);
  void tellMiss(Page page, bool isWrite, Page evicted) const;
  /// Probes hear only of global memory.
  [[nodiscard]] Page ifGlobal(Page page) const { return clock_->isLocal(page) ? noPage : page; }
  void tell(auto event, Page page, auto... arguments) const {
    if (*probes_ && ifGlobal(page) != noPage) [[unlikely]]
      probes_->tell(event, PeSet{pe_}, page, arguments...);
  }

  unsigned pe_;
  unsigned prefetchDepth_;
  std::uint64_t loadMisses_ = 0;
  UnitClock* clock_;
  const Probes* probes_;
  Sets sets_;
  SetList usedSets_;  ///< Since the last flush.
  SetList localSets_; ///< Those that have taken a line of local memory in this phase.
  std::unordered_map<Page, Arrival> arrivals_;
};

} // namespace mppasim::model
