// The PE's schedulers and spills, on blocks whose cycles can be counted by hand.
#include "device_sim/config/device_file.h"
#include "device_sim/model/block_schedule.h"
#include "device_sim/model/spills.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>

namespace mppasim::model {
namespace {

using testing::ElementsAre;
using enum OperationKind;

class Schedules : public testing::Test {
protected:
  OperationId add(OperationKind kind, Cycles latency, std::vector<OperationId> operands = {},
                  Cycles cycles = 1) {
    block.operations.push_back({.kind = kind,
                                .cycles = cycles,
                                .latency = latency,
                                .operands = std::move(operands),
                                .registers = kind == Store ? 0U : 1U});
    return block.operations.size() - 1;
  }

  OperationId input() { return add(Input, 1, {}, 0); }

  void carry(OperationId from, OperationId next) {
    block.isLoop = block.operations[next].isLiveOut = true;
    block.carried.push_back({from, next});
  }

  static std::size_t spillsIn(const Block& code, OperationKind kind) {
    return std::ranges::count_if(code.operations, [&](const Operation& operation) {
      return operation.isSpill && operation.kind == kind;
    });
  }

  Block block;
  config::Device device = config::presetDevice("mppa256");
};

TEST_F(Schedules, FillGapsButNeverPassACall) {
  add(Multiply, 1, {add(Load, 5)});
  add(Multiply, 1, {}, 4);
  add(Multiply, 1, {}, 2);
  for (int i = 0; i < 3; ++i)
    add(Alu, 1);
  add(Call, 1, {}, 10);
  add(Load, 1);
  add(Branch, 1);
  const Schedule schedule = scheduleBlock(block, device.slots);
  EXPECT_THAT(schedule.starts, ElementsAre(0, 5, 0, 6, 0, 0, 1, 8, 18, 18));
  EXPECT_EQ(schedule.cycles, 19);
}

TEST_F(Schedules, ShareSlotsBetweenKindsOfOperation) {
  const config::IssueSlots slots{
      .alu = 4, .multiply = 1, .memory = 1, .issue = 4, .fullAlu = 2, .readPort = 1};
  for (const OperationKind kind : {MultiplyAdd, Store, Load, FullAlu, FullAlu, Alu, FullAlu, Alu})
    add(kind, 1);
  // The store waits for the read port, and the first bundle is full after the two selects.
  EXPECT_THAT(scheduleBlock(block, slots).starts, ElementsAre(0, 1, 0, 0, 0, 1, 1, 1));
}

TEST_F(Schedules, OverlapIterationsAsFarAsTheRecurrenceAllows) {
  const OperationId sum = input();
  const OperationId product = add(Multiply, 4, {add(Load, 3), add(Load, 3)});
  carry(sum, add(Multiply, 4, {sum, product}));
  // Loads at 0 and 1, the product at 4 and the sum at 8.
  EXPECT_EQ(scheduleBlock(block, device.slots).cycles, 9);

  const ScheduleBounds bounds = boundsOf(block, device.slots);
  EXPECT_EQ(bounds.slots, 2);
  EXPECT_EQ(bounds.recurrence, 4);
  EXPECT_EQ(pipelineLoop(block, device, 9).value().cycles, 4);
  EXPECT_EQ(pipelineLoop(block, device, 4), std::nullopt);
}

TEST_F(Schedules, HoldBackTheStartOfARecurrenceThatWaitsForALoad) {
  const OperationId x = input();
  carry(x, add(Alu, 1, {add(Alu, 1, {x}), add(Load, 20)}));
  EXPECT_EQ(pipelineLoop(block, device, 21).value().cycles, 2);
}

TEST_F(Schedules, OverlapNoMoreIterationsThanTheRegistersHold) {
  // The loaded value lives for the 30 cycles of the product, and one more: with the product itself
  // and the sum, that is 33 registers for one cycle in each iteration.
  const OperationId loaded = add(Load, 1);
  add(Alu, 1, {loaded, add(Multiply, 30, {loaded})});
  block.isLoop = true;
  EXPECT_EQ(pipelineLoop(block, device, 32).value().cycles, 1);
  device.registers.count = 11;
  EXPECT_EQ(pipelineLoop(block, device, 32).value().cycles, 3);
}

TEST_F(Schedules, SpillTheValueThatIsUsedLast) {
  device.registers.count = 3;
  const std::vector<OperationId> values{add(Alu, 1), add(Alu, 1), add(Alu, 1), add(Alu, 1)};
  add(Store, 1, {values[3], values[1]});
  add(Store, 1, {values[2]});
  add(Store, 1, {values[0]});
  EXPECT_EQ(registersNeeded(block), 4);

  const Block spilled = withSpills(block, device);
  EXPECT_EQ(spillsIn(spilled, Store), 1);
  EXPECT_EQ(spillsIn(spilled, Load), 1);
  EXPECT_THAT(std::ranges::find_if(spilled.operations, &Operation::isSpill)->operands,
              ElementsAre(0));
}

TEST_F(Schedules, LoadAndStoreEachSumThatHasNoRegister) {
  device.registers.count = 10;
  for (int i = 0; i < 30; ++i) {
    const OperationId sum = input();
    carry(sum, add(Multiply, 4, {sum}));
  }
  // Nine stay in their registers, and the other 21 take turns in the tenth.
  const Block spilled = withSpills(block, device);
  EXPECT_EQ(spillsIn(spilled, Store), 21);
  EXPECT_EQ(spillsIn(spilled, Load), 21);
  EXPECT_EQ(boundsOf(spilled, device.slots).busiest, Slot::Memory);
}

TEST_F(Schedules, OfRandomLoopsKeepToTheirSlotsOperandsAndRegisters) {
  std::mt19937 random(1);
  device.slots = {.alu = 3, .multiply = 2, .memory = 1, .issue = 4, .fullAlu = 1, .readPort = 1};
  const auto check = [&](const Block& code, const Schedule& schedule) {
    std::map<std::pair<Slot, Cycles>, unsigned> held;
    for (OperationId id = 0; id < code.operations.size(); ++id) {
      const Operation& operation = code.operations[id];
      for (const OperationId operand : operation.operands)
        ASSERT_GE(schedule.starts[id],
                  code.operations[operand].readyAfter(schedule.starts[operand]));
      for (const Slot slot : slotsOf(operation.kind))
        for (Cycles time = 0; time < operation.cycles; ++time)
          ASSERT_LE(++held[std::pair(slot, (schedule.starts[id] + time) % schedule.cycles)],
                    countOf(slot, device.slots));
    }
    const ScheduleBounds bounds = boundsOf(code, device.slots);
    EXPECT_GE(schedule.cycles, std::max(bounds.slots, bounds.recurrence));
  };

  constexpr OperationKind kinds[] = {Alu, FullAlu, Multiply, MultiplyAdd, Load};
  for (int round = 0; round < 200; ++round) {
    block = {};
    const OperationId inputs = 1 + (random() % 8);
    for (OperationId id = 0; id < inputs; ++id)
      input();
    const auto any = [&] { return static_cast<OperationId>(random() % block.operations.size()); };
    for (int i = 0; i < 30; ++i)
      add(kinds[random() % 5], 1 + (random() % 4), {any(), any()}, 1 + (random() % 2));
    for (OperationId id = 0; id < inputs; ++id)
      carry(id, block.operations.size() - 1 - id);

    device.registers.count = 0;
    check(block, scheduleBlock(block, device.slots));
    check(block, pipelineLoop(block, device, 200).value());
    device.registers.count = 4;
    const Block spilled = withSpills(block, device);
    check(spilled, scheduleBlock(spilled, device.slots));
    EXPECT_EQ(spilled.operations.size(),
              block.operations.size() + spillsIn(spilled, Store) + spillsIn(spilled, Load));
  }
}

} // namespace
} // namespace mppasim::model
