// A work-item's run is cut into epochs, which are numbered through the whole launch. A barrier
// starts one for all of its group, a release starts one for its work-item, and an async copy has
// its own. Whether a barrier orders two accesses is then a comparison of numbers.
//
// Vector clocks would cost each atomic as much as there are work-items, so releases and acquires
// build a graph instead. A release adds a node that says "this work-item's accesses up to this
// epoch", and leaves it in the atomic object. An acquire joins the object's node with the one that
// the work-item holds. An access happens before a work-item's present if a node that covers it can
// be reached from there. The search goes from the newest node back, and stops at those that are
// older than the access.
#include "device_sim/check/ordering.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace mppasim::check {
namespace {

using abi::as_written::AtomicForm;
using abi::as_written::Order;
using abi::as_written::Scope;

enum Reach : std::uint8_t { OwnGroup, AllGroups };

constexpr unsigned bothFences = fenceFor(SharedSpace::Local) | fenceFor(SharedSpace::Global);

/// OpenCL 1.x has no way to ask for an acquire, so its atomics are given one.
bool acquires(AtomicOrder atomic) {
  return atomic.form == AtomicForm::Legacy ||
         (atomic.order != Order::Relaxed && atomic.order != Order::Release);
}

bool releases(AtomicOrder atomic) {
  return atomic.order >= Order::Release && atomic.form != AtomicForm::Load;
}

bool leavesGroup(AtomicOrder atomic) {
  return atomic.scope == Scope::Device || atomic.scope == Scope::AllDevices;
}

} // namespace

Epoch Ordering::newEpoch(GroupOrder& group) {
  if (group.id != openGroup_) {
    closeOpenGroup();
    openGroup_ = group.id;
  }
  if (group.epochCount++ == 0)
    group.first = nextEpoch_;
  return nextEpoch_++;
}

void Ordering::closeOpenGroup() {
  const Epoch first = std::exchange(openSince_, nextEpoch_);
  if (first == nextEpoch_)
    return;
  if (!runs_.empty() && runs_.back().epochsEach == nextEpoch_ - first) {
    GroupRun& last = runs_.back();
    if (first - last.first == last.epochsEach)
      last.step = openGroup_ - last.group;
    if (last.groupOf(first) == openGroup_)
      return;
  }
  runs_.push_back({first, openGroup_, nextEpoch_ - first, 0});
}

std::uint64_t Ordering::groupOf(Epoch epoch) const {
  if (epoch >= openSince_)
    return openGroup_;
  return std::prev(std::ranges::upper_bound(runs_, epoch, {}, &GroupRun::first))->groupOf(epoch);
}

Knowledge Ordering::add(Node node) {
  if (isFull())
    return 0;
  node.madeIn = lastEpoch();
  nodes_.push_back(node);
  return static_cast<Knowledge>(nodes_.size() - 1);
}

Knowledge Ordering::join(Knowledge a, Knowledge b) {
  const auto [older, newer] = std::minmax(a, b);
  if (older == 0 || older == newer || std::ranges::count(nodes_[newer].parents, older) != 0)
    return newer;
  return add({.parents = {a, b}});
}

Knowledge Ordering::snapshot(GroupOrder& group, ItemOrder& item, unsigned fences) {
  const Knowledge all =
      add({.parents = {item.known},
           .group = group.id,
           .groupBefore = group.fenced[static_cast<unsigned>(SharedSpace::Global)],
           .itemUpTo = item.epoch,
           .item = static_cast<std::uint16_t>(item.index),
           .fences = static_cast<std::uint8_t>(fences)});
  item.epoch = newEpoch(group);
  return all;
}

void Ordering::passBarrier(GroupOrder& group, std::span<ItemOrder> items, unsigned fences) {
  group.phase = newEpoch(group);
  for (const SharedSpace space : {SharedSpace::Local, SharedSpace::Global})
    if ((fences & fenceFor(space)) != 0)
      group.fenced[static_cast<unsigned>(space)] = group.phase;
  group.atGlobalBarrier = 0;

  Knowledge shared = 0;
  if (hasReleases())
    for (const ItemOrder& item : items)
      shared = join(shared, join(item.known, join(item.seen[OwnGroup], item.seen[AllGroups])));
  for (ItemOrder& item : items)
    item = {.index = item.index, .epoch = group.phase, .known = shared, .fenced = item.fenced};
}

/// Each work-item releases, and then acquires what all have released.
void Ordering::passSubGroupBarrier(GroupOrder& group, std::span<ItemOrder> items,
                                   std::uint64_t present, unsigned fences) {
  hasSubGroupBarriers_ = true;
  Knowledge shared = 0;
  for (std::uint64_t rest = present; rest != 0; rest &= rest - 1) {
    ItemOrder& item = items[std::countr_zero(rest)];
    item.known = join(item.known, shared);
    shared = snapshot(group, item, fences & bothFences);
  }
  for (std::uint64_t rest = present; rest != 0; rest &= rest - 1)
    items[std::countr_zero(rest)].known = shared;
}

void Ordering::passFence(GroupOrder& group, ItemOrder& item, unsigned fences, AtomicOrder order) {
  if (acquires(order))
    item.known =
        join(item.known, join(item.seen[OwnGroup], leavesGroup(order) ? item.seen[AllGroups] : 0));
  if (!releases(order))
    return;
  const Knowledge covered = snapshot(group, item, fences);
  item.fenced[OwnGroup] = join(item.fenced[OwnGroup], covered);
  if (leavesGroup(order))
    item.fenced[AllGroups] = join(item.fenced[AllGroups], covered);
}

void Ordering::acquire(const GroupOrder& group, ItemOrder& item, const void* object,
                       AtomicOrder order) {
  const auto found = hasReleases() ? objects_.find(object) : objects_.end();
  if (found == objects_.end() || order.form == AtomicForm::Store)
    return;
  const Knowledge near = found->second.group == group.id ? found->second.forGroup : 0;
  const Knowledge far = leavesGroup(order) ? found->second.forAll : 0;
  if (!acquires(order)) {
    item.seen = {join(item.seen[OwnGroup], near), join(item.seen[AllGroups], far)};
  } else if (std::max(near, far) != item.lastSeen) { // A spin mustn't add a node at each turn.
    item.known = join(item.known, join(near, far));
    item.lastSeen = std::max(near, far);
  }
}

void Ordering::release(GroupOrder& group, ItemOrder& item, const void* object, SharedSpace space,
                       AtomicOrder order) {
  const bool goesFar = space == SharedSpace::Global && leavesGroup(order);
  std::array<Knowledge, 2> released = item.fenced;
  if (releases(order)) {
    released.fill(snapshot(group, item, bothFences));
  } else if (const Epoch fenced = group.fenced[static_cast<unsigned>(SharedSpace::Global)];
             goesFar && fenced != 0) {
    // A barrier is a fence too, which is how groups meet in OpenCL 1.x.
    if (group.atGlobalBarrier == 0)
      group.atGlobalBarrier =
          add({.parents = {item.known}, .group = group.id, .groupBefore = fenced});
    released[AllGroups] = join(released[AllGroups], group.atGlobalBarrier);
  }
  if (released == std::array<Knowledge, 2>{})
    return;

  AtomicObject& target = objects_[object];
  // Having acquired, the work-item's snapshot holds all that the object did.
  const bool supersedes = order.form == AtomicForm::Update && acquires(order) && releases(order);
  const bool isSameGroup = std::exchange(target.group, group.id) == group.id;
  target.forGroup = join(isSameGroup && !supersedes ? target.forGroup : 0, released[OwnGroup]);
  if (goesFar)
    target.forAll = join(supersedes ? 0 : target.forAll, released[AllGroups]);
}

void Ordering::reach(Knowledge node) {
  if (node != 0 && std::exchange(nodes_[node].lastSearch, search_.number) != search_.number)
    search_.open.push(node);
}

void Ordering::expandNewest() {
  const Node& node = nodes_[search_.open.top()];
  search_.open.pop();
  for (const Knowledge parent : node.parents)
    reach(parent);
  const auto raise = [](Epoch& known, Epoch more) { known = std::max(known, more); };
  if (node.groupBefore != 0)
    raise(search_.groupsBefore[node.group], node.groupBefore);
  for (const SharedSpace space : {SharedSpace::Local, SharedSpace::Global})
    if ((node.fences & fenceFor(space)) != 0)
      raise(search_.itemsUpTo[{node.group, node.item}][static_cast<unsigned>(space)],
            node.itemUpTo);
}

bool Ordering::knows(Knowledge known, Epoch epoch, unsigned item, SharedSpace space) {
  if (known != search_.root) {
    search_ = {.root = known, .number = search_.number + 1};
    reach(known);
  }
  constexpr std::size_t proofCount = 4093;
  proofs_.resize(proofCount);
  Proof& proof = proofs_[(epoch * 61 + item) % proofCount];
  const bool hasProof = proof.epoch == epoch && proof.item == item && proof.space == space;

  const std::uint64_t group = groupOf(epoch);
  const auto isKnown = [&] {
    if (hasProof && nodes_[proof.node].lastSearch == search_.number)
      return true;
    const auto whole = search_.groupsBefore.find(group);
    if (space == SharedSpace::Global && whole != search_.groupsBefore.end() &&
        epoch < whole->second)
      return true;
    const auto single = search_.itemsUpTo.find({group, item});
    return single != search_.itemsUpTo.end() &&
           epoch <= single->second[static_cast<unsigned>(space)];
  };
  while (!isKnown()) {
    // A node that is older than the access can't know of it.
    if (search_.open.empty() || nodes_[search_.open.top()].madeIn < epoch)
      return false;
    expandNewest();
  }
  proof = {epoch, item, space, known};
  return true;
}

} // namespace mppasim::check
