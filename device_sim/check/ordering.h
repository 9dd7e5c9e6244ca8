// The happens-before relation among a launch's accesses. ordering.cpp explains the algorithm.
#pragma once

#include "device_sim/abi/as_written.h"

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <queue>
#include <span>
#include <unordered_map>
#include <vector>

namespace mppasim::check {

using Epoch = std::uint64_t;

/// In the order of the bits of `cl_mem_fence_flags`.
enum class SharedSpace : std::uint8_t { Local, Global };

constexpr unsigned fenceFor(SharedSpace space) { return 1U << static_cast<unsigned>(space); }

/// A point in the graph, which stands for all that happens before it. 0 is nothing.
using Knowledge = std::uint32_t;

struct GroupOrder {
  std::uint64_t id = 0; ///< Linear.
  Epoch first = 0;
  Epoch phase = 0;               ///< The one that the last barrier started.
  std::array<Epoch, 2> fenced{}; ///< For each space: barriers order all before this.
  std::uint64_t epochCount = 0;
  Knowledge atGlobalBarrier = 0; ///< Made when first needed.
};

struct ItemOrder {
  unsigned index = 0; ///< In its group.
  Epoch epoch = 0;
  Knowledge known = 0;
  Knowledge lastSeen = 0;
  /// Within its group and beyond it: what its relaxed atomics have read, for a later acquire fence.
  std::array<Knowledge, 2> seen{};
  /// Likewise what its last release fences covered, for later relaxed atomics.
  std::array<Knowledge, 2> fenced{};
};

struct AtomicOrder {
  abi::as_written::AtomicForm form = abi::as_written::AtomicForm::Legacy;
  abi::as_written::Order order = abi::as_written::Order::Relaxed;
  abi::as_written::Scope scope = abi::as_written::Scope::Device;
};

class Ordering {
public:
  Epoch newEpoch(GroupOrder& group);
  [[nodiscard]] Epoch lastEpoch() const { return nextEpoch_ - 1; }
  [[nodiscard]] std::uint64_t groupOf(Epoch epoch) const;
  [[nodiscard]] bool belongsTo(Epoch epoch, const GroupOrder& group) const {
    const bool ranAlone = nextEpoch_ - group.first == group.epochCount;
    return epoch >= group.first && (ranAlone || groupOf(epoch) == group.id);
  }

  void passBarrier(GroupOrder& group, std::span<ItemOrder> items, unsigned fences);
  /// A barrier among only those of `items` that have a bit in `present`.
  void passSubGroupBarrier(GroupOrder& group, std::span<ItemOrder> items, std::uint64_t present,
                           unsigned fences);
  void passFence(GroupOrder& group, ItemOrder& item, unsigned fences, AtomicOrder order);
  /// The atomic's read, before the access is recorded. `object` is its address on the host.
  void acquire(const GroupOrder& group, ItemOrder& item, const void* object, AtomicOrder order);
  /// Its write, if it made one, after that.
  void release(GroupOrder& group, ItemOrder& item, const void* object, SharedSpace space,
               AtomicOrder order);

  [[nodiscard]] bool hasReleases() const { return !objects_.empty() || hasSubGroupBarriers_; }
  [[nodiscard]] bool isFull() const { return nodes_.size() > mostNodes; }

  /// Whether an access of that work-item in that epoch is among the things that are `known`.
  bool knows(Knowledge known, Epoch epoch, unsigned item, SharedSpace space);

private:
  static constexpr std::size_t mostNodes = std::size_t{1} << 25;

  /// Run-length encodes whose epochs are whose: groups `step` apart, with as many epochs each.
  struct GroupRun {
    Epoch first;
    std::uint64_t group;
    std::uint64_t epochsEach;
    std::uint64_t step;

    [[nodiscard]] std::uint64_t groupOf(Epoch epoch) const {
      return group + (epoch - first) / epochsEach * step;
    }
  };

  struct Node {
    Epoch madeIn = 0;
    std::array<Knowledge, 2> parents{};
    // What it adds to them, if anything.
    std::uint64_t group = 0;
    Epoch groupBefore = 0; ///< All the group's global accesses before this.
    Epoch itemUpTo = 0;    ///< One work-item's, in the spaces of `fences`.
    std::uint16_t item = 0;
    std::uint8_t fences = 0;
    std::uint32_t lastSearch = 0;
  };

  struct AtomicObject {
    Knowledge forAll = 0;
    Knowledge forGroup = 0;
    std::uint64_t group = 0;
  };

  /// A backward search from `root`, which a later query with the same root resumes.
  struct Search {
    Knowledge root = 0;
    std::uint32_t number = 0;
    std::priority_queue<Knowledge> open;
    std::map<std::uint64_t, Epoch> groupsBefore;
    std::map<std::pair<std::uint64_t, unsigned>, std::array<Epoch, 2>> itemsUpTo;
  };

  /// A node that was found to know of an access. Later searches can stop there.
  struct Proof {
    Epoch epoch = 0;
    unsigned item = 0;
    SharedSpace space = SharedSpace::Local;
    Knowledge node = 0;
  };

  void closeOpenGroup();
  Knowledge add(Node node);
  Knowledge join(Knowledge a, Knowledge b);
  Knowledge snapshot(GroupOrder& group, ItemOrder& item, unsigned fences);
  void reach(Knowledge node);
  void expandNewest();

  Epoch nextEpoch_ = 1;
  std::vector<GroupRun> runs_;
  Epoch openSince_ = 1; ///< The epochs from here on are `openGroup_`'s.
  std::uint64_t openGroup_ = 0;

  std::deque<Node> nodes_{Node{}};
  std::unordered_map<const void*, AtomicObject> objects_;
  bool hasSubGroupBarriers_ = false;
  Search search_;
  std::vector<Proof> proofs_;
};

} // namespace mppasim::check
