// Spills by Belady's rule: the value whose next use is furthest away gives up its register.
//
// Each block is taken alone. It starts with as many of its inputs in registers as fit, in the order
// of their first use, and the rest on the stack. It ends with as many of its results in registers
// as fit; a loop ends with those that it started with, so that its iterations are all alike. A
// value is stored at most once, and one that the block only reads has its copy on the stack
// already.
#include "device_sim/model/spills.h"

#include <algorithm>
#include <optional>
#include <set>

namespace mppasim::model {
namespace {

class Spiller {
public:
  Spiller(const Block& block, const config::Device& device)
      : block_(block), device_(device), end_(block.operations.size()), values_(end_),
        free_(static_cast<int>(device.registers.count)) {
    for (OperationId id = end_; id-- > 0;)
      for (const OperationId operand : block.operations[id].operands)
        values_[operand].uses.push_back(id);
  }

  Block run() {
    result_.isLoop = block_.isLoop;
    const std::vector<OperationId> resident = chooseInputs();
    const std::vector<OperationId> wanted = chooseResults(resident);
    for (const OperationId id : wanted)
      values_[id].uses.insert(values_[id].uses.begin(), end_);
    for (const OperationId id : resident)
      admit(id);
    const unsigned bystandersAtStart = bystanders_ = std::min<unsigned>(block_.bystanders, free_);
    free_ -= static_cast<int>(bystanders_);

    for (OperationId id = 0; id < end_; ++id)
      if (block_.operations[id].kind != OperationKind::Input)
        run(id);

    for (const OperationId id : wanted) {
      reloadIfEvicted(id, end_);
      result_.operations[values_[id].current].isLiveOut = true;
    }
    for (; bystanders_ < bystandersAtStart && free_ > 0; ++bystanders_, --free_)
      access(OperationKind::Load, {.registers = 1});
    for (const auto [input, next] : block_.carried)
      if (values_[input].startsInRegister)
        result_.carried.push_back({values_[input].copy, values_[next].current});
    return std::move(result_);
  }

private:
  struct Value {
    std::vector<OperationId> uses; ///< Those still to come, the next one last.
    OperationId copy = 0;          ///< Its operation in the result.
    OperationId current = 0;       ///< That, or its latest reload.
    std::optional<OperationId> store;
    bool startsInRegister = false;
    bool isInRegister = false;
    bool isOnStack = false;
  };

  [[nodiscard]] int sizeOf(OperationId id) const {
    return static_cast<int>(block_.operations[id].registers);
  }

  [[nodiscard]] OperationId nextUse(OperationId id) const {
    return values_[id].uses.empty() ? end_ + 1 : values_[id].uses.back();
  }

  /// Keeps as many as fit.
  void trimToRegisters(std::vector<OperationId>& ids) const {
    auto room = static_cast<int>(device_.registers.count);
    std::erase_if(ids, [&](OperationId id) { return (room -= sizeOf(id)) < 0; });
  }

  std::vector<OperationId> chooseInputs() {
    std::vector<OperationId> inputs;
    for (OperationId id = 0; id < end_; ++id)
      if (block_.operations[id].kind == OperationKind::Input) {
        inputs.push_back(id);
        values_[id].isOnStack = true;
        copy(id, {.kind = OperationKind::Input, .registers = block_.operations[id].registers});
      }
    std::ranges::sort(inputs, {}, [&](OperationId id) { return std::pair(nextUse(id), id); });
    trimToRegisters(inputs);
    for (const OperationId id : inputs)
      values_[id].startsInRegister = true;
    for (const auto [input, next] : block_.carried)
      values_[input].isOnStack = !values_[input].startsInRegister;
    return inputs;
  }

  [[nodiscard]] std::vector<OperationId> chooseResults(std::vector<OperationId> resident) const {
    std::set<OperationId> chosen;
    if (block_.isLoop) {
      for (const auto [input, next] : block_.carried)
        if (std::erase(resident, input) != 0)
          chosen.insert(next);
      chosen.insert(resident.begin(), resident.end());
    } else {
      for (OperationId id = 0; id < end_; ++id)
        if (block_.operations[id].isLiveOut)
          chosen.insert(id);
    }
    std::vector<OperationId> results(chosen.begin(), chosen.end());
    trimToRegisters(results);
    return results;
  }

  void run(OperationId id) {
    const Operation& original = block_.operations[id];
    origin_ = original.origin;
    Operation operation = original;
    operation.isLiveOut = false;
    for (OperationId& operand : operation.operands) {
      reloadIfEvicted(operand, id);
      operand = values_[operand].current;
    }
    for (OperationId& earlier : operation.after)
      earlier = values_[earlier].copy;
    for (const OperationId operand : original.operands) {
      release(operand);
      values_[operand].uses.pop_back();
      keepOrRetire(operand);
    }

    makeRoom(sizeOf(id), id);
    copy(id, std::move(operation));
    keepOrRetire(id);
  }

  void admit(OperationId id) {
    values_[id].isInRegister = true;
    free_ -= sizeOf(id);
    if (sizeOf(id) != 0)
      byNextUse_.emplace(nextUse(id), id);
  }

  void release(OperationId id) {
    values_[id].isInRegister = false;
    free_ += sizeOf(id);
    byNextUse_.erase({nextUse(id), id});
  }

  void keepOrRetire(OperationId id) {
    if (!values_[id].uses.empty())
      admit(id);
    else if (block_.operations[id].isLiveOut)
      save(id);
  }

  void save(OperationId id) {
    Value& value = values_[id];
    if (value.isOnStack || sizeOf(id) == 0)
      return;
    value.isOnStack = true;
    value.store = access(OperationKind::Store, block_.operations[id]);
    result_.operations.back().operands = {value.current};
  }

  /// One operation may read more than all the registers hold. It is then let off.
  void makeRoom(int registers, OperationId now) {
    for (; free_ < registers && bystanders_ > 0; --bystanders_)
      ++free_;
    while (free_ < registers && !byNextUse_.empty() && byNextUse_.rbegin()->first != now) {
      const OperationId victim = byNextUse_.rbegin()->second;
      save(victim);
      release(victim);
    }
  }

  void reloadIfEvicted(OperationId id, OperationId now) {
    Value& value = values_[id];
    if (value.isInRegister)
      return;
    makeRoom(sizeOf(id), now);
    if (sizeOf(id) != 0) {
      value.current = access(OperationKind::Load, block_.operations[id]);
      if (value.store)
        result_.operations.back().after = {*value.store};
    }
    admit(id);
  }

  /// The parts of vectors share an access as far as its width allows.
  OperationId access(OperationKind kind, const Operation& moved) {
    const bool isLoad = kind == OperationKind::Load;
    const auto accessesFor = [&](Bytes bytes) {
      return (bytes + device_.widths.access - 1) / device_.widths.access;
    };
    const Bytes size = moved.registers * device_.registers.size;
    Bytes alone = 0;
    Bytes& total = !moved.isVectorPart ? alone : isLoad ? partsLoaded_ : partsStored_;
    const Cycles accesses = accessesFor(total + size) - accessesFor(total);
    total += size;
    result_.operations.push_back({.kind = kind,
                                  .cycles = accesses * device_.costs.memory,
                                  .latency = isLoad ? device_.pipeline.load : 1,
                                  .registers = isLoad ? moved.registers : 0,
                                  .isSpill = true,
                                  .origin = origin_});
    return result_.operations.size() - 1;
  }

  void copy(OperationId id, Operation operation) {
    values_[id].copy = values_[id].current = result_.operations.size();
    result_.operations.push_back(std::move(operation));
  }

  const Block& block_;
  const config::Device& device_;
  OperationId end_;
  std::vector<Value> values_;
  std::set<std::pair<OperationId, OperationId>> byNextUse_; ///< The values in registers.
  int free_;
  unsigned bystanders_ = 0;
  Bytes partsLoaded_ = 0;
  Bytes partsStored_ = 0;
  unsigned origin_ = 0;
  Block result_;
};

} // namespace

unsigned registersNeeded(const Block& block) {
  const std::vector<Operation>& operations = block.operations;
  std::vector<bool> isLive(operations.size());
  unsigned live = block.bystanders;
  const auto makeLive = [&](OperationId id) {
    live += isLive[id] ? 0 : operations[id].registers;
    isLive[id] = true;
  };
  for (OperationId id = 0; id < operations.size(); ++id)
    if (operations[id].isLiveOut)
      makeLive(id);
  unsigned most = live;
  for (OperationId id = operations.size(); id-- > 0;) {
    if (isLive[id] && operations[id].kind != OperationKind::Input)
      live -= operations[id].registers;
    std::ranges::for_each(operations[id].operands, makeLive);
    most = std::max(most, live);
  }
  return most;
}

Block withSpills(const Block& block, const config::Device& device) {
  return Spiller(block, device).run();
}

} // namespace mppasim::model
