// With one small page for each PE, every change of page is a fault, so an observer hears the whole
// order in which a PE uses memory. That is enough to work out the faults of any larger cache.
#include "device_sim/replay/what_if.h"

#include "device_sim/config/device_keys.h"
#include "device_sim/config/hierarchy.h"
#include "device_sim/model/probe.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <set>
#include <unordered_map>

namespace mppasim::replay {
namespace {

using model::Page;

constexpr std::size_t mostReferences = 1 << 17;
/// Of a launch with more work-items, only one unit is followed.
constexpr std::uint64_t mostItems = 1 << 16;
constexpr Bytes mostCopied = Bytes{256} << 20;
constexpr std::chrono::seconds mostHostTime{2};

/// The cache sizes to try, in tenths of the device's.
constexpr std::array capacityTenths{2U, 4U, 7U, 10U, 14U, 20U, 30U, 50U, 80U, 130U};

struct Reference {
  enum class Kind : std::uint8_t { Access, Prefetch, Flush };

  Kind kind = Kind::Access;
  Page allocation = 0; ///< Its first page.
  Page page = 0;       ///< Within it.
};

/// For a replay on one thread.
class ReferenceLog final : public model::LaunchProbe {
public:
  ReferenceLog(Replay& replay, Bytes pageSize) : replay_(replay), pageSize_(pageSize) {}

  void begin(const model::ProbedLaunch& launch, std::size_t) override {
    for (const model::ProbedRegion& region : launch.regions)
      if (region.allocation != 0)
        allocations_.insert(static_cast<Page>((region.pagedAt - region.origin) / pageSize_));
  }
  model::UnitProbe& probeFor(std::size_t chunk, const model::UnitClock&) override {
    if (chunk != 0 && model::volume(replay_.launch().range.global) > mostItems)
      stop();
    return units_.emplace_back(*this, chunk);
  }

  [[nodiscard]] bool isWhole() const { return isWhole_; }
  /// By chunk and PE.
  [[nodiscard]] const auto& references() const { return references_; }

private:
  class Listener final : public model::UnitProbe {
  public:
    Listener(ReferenceLog& log, std::size_t chunk) : log_(log), chunk_(chunk) {}

    void fault(const model::Cause&, model::PeSet pe, Page page, Page, Cycles) override {
      log_.add({chunk_, pe.first}, Reference::Kind::Access, page);
    }
    void prefetch(const model::Cause&, model::PeSet pe, Page page, Page, Cycles) override {
      log_.add({chunk_, pe.first}, Reference::Kind::Prefetch, page);
    }
    void flush(model::PeSet pe, Page page) override {
      log_.add({chunk_, pe.first}, Reference::Kind::Flush, page);
    }

  private:
    ReferenceLog& log_;
    std::size_t chunk_;
  };

  using PeKey = std::pair<std::size_t, unsigned>;

  void add(PeKey pe, Reference::Kind kind, Page page) {
    if (++count_ > mostReferences)
      stop();
    if (!isWhole_)
      return;
    const Page allocation = *allocations_.lower_bound(page);
    references_[pe].push_back({kind, allocation, page - allocation});
  }

  void stop() {
    isWhole_ = false;
    replay_.cancel();
  }

  Replay& replay_;
  Bytes pageSize_;
  std::set<Page, std::greater<>> allocations_{0};
  std::deque<Listener> units_;
  std::map<PeKey, std::vector<Reference>> references_;
  std::size_t count_ = 0;
  bool isWhole_ = true;
};

/// Adds one PE's faults to `points`, whose pages hold 2^`shift` of the references' pages.
void countFaults(std::span<const Reference> references, int shift,
                 std::span<results::WhatIf::Point> points) {
  // A FIFO cache holds a page until `capacity` more have been fetched.
  using Counts = std::array<std::uint64_t, capacityTenths.size()>;
  Counts fetched{};
  std::unordered_map<std::uint64_t, Counts> heldUntil;
  for (const auto& [kind, allocation, page] : references) {
    Counts& until = heldUntil[std::uint64_t{allocation} << 32 | page >> shift];
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (kind == Reference::Kind::Flush) {
        fetched[i] += points[i].pagesPerPe;
      } else if (fetched[i] >= until[i]) {
        until[i] = ++fetched[i] + points[i].pagesPerPe;
        points[i].faults += kind == Reference::Kind::Access ? 1 : 0;
      }
    }
  }
}

} // namespace

results::WhatIf runWhatIf(config::Settings settings, const Original& original) try {
  const config::Device device = settings.device;
  if (!config::hasPlainPages(device) || original.launch.runtime != nullptr)
    return {};
  const config::Bounds& sizes =
      std::ranges::find(config::deviceKeys(), "page_size", &config::DeviceKey::path)->bounds;
  const Bytes smallest = std::max(device.pageSize / 4, sizes.least);
  settings.device.pageSize = smallest;
  settings.device.pagesPerPe = 1;
  settings.threads = 1;
  settings.timeout = mostHostTime;

  Replay replay(settings, original);
  if (replay.footprint() > mostCopied)
    return {};
  ReferenceLog log(replay, smallest);
  replay.launch().probes = {&log};
  // It compiles faster, and tells of one PE at a time.
  replay.launch().engine = config::Engine::Fibers;
  if (!replay.run().completed && log.isWhole())
    return {};

  std::set<unsigned> capacities;
  for (const unsigned tenths : capacityTenths)
    capacities.insert(std::max(1U, (device.pagesPerPe * tenths + 5) / 10));
  results::WhatIf result{.isWhole = log.isWhole()};
  for (Bytes size = smallest; size <= std::min(4 * device.pageSize, sizes.most); size *= 2) {
    for (const unsigned capacity : capacities)
      result.points.push_back({size, capacity});
    for (const auto& [pe, references] : log.references())
      countFaults(references, std::countr_zero(size / smallest),
                  std::span(result.points).last(capacities.size()));
  }
  return result;
} catch (const exec::LaunchError&) {
  return {}; // The launch itself will report it.
} catch (const std::bad_alloc&) {
  return {};
}

} // namespace mppasim::replay
