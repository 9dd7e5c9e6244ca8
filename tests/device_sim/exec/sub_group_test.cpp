// Sub-group functions, against their definitions. PoCL 3.1 has none to compare with.
#include "tests/device_sim/exec/kernel_runner.h"
#include "tests/support/process.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <span>

namespace mppasim::test {
namespace {

using Word = std::uint32_t;
using Rows = std::array<Word, 6>;

/// What one work-item knows.
struct Member {
  std::span<const Word> values; ///< Of its sub-group.
  std::size_t lane;
  Word subGroup;
  Word subGroups;
};

Rows together(const Member& me) {
  const auto& values = me.values;
  return {std::reduce(values.begin(), values.end()),
          std::reduce(values.begin(), values.begin() + std::ptrdiff_t(me.lane)),
          values.back(),
          values[values.size() - 1 - me.lane],
          std::ranges::max(values, {}, [](Word x) { return x % 1000; }) % 1000,
          100 * me.subGroup + me.subGroups};
}

Rows apart(const Member& me) {
  const Word x = me.values[me.lane];
  Rows rows{0, Word(me.values.size()), 0, Word(me.values.size())};
  for (const Word other : me.values) {
    rows[0] += other % 2 == x % 2 ? other : 0;
    for (Word i = 0; i < std::min(x % 5, other % 5); ++i)
      rows[2] += ((x & other) >> i & 2) / 2;
  }
  if (x % 3 != 0) {
    const auto first = std::ranges::find_if(me.values, [](Word other) { return other % 3 != 0; });
    rows[4] = *first;
    rows[5] = &*first == &me.values[me.lane] ? 1 : 0;
  }
  return rows;
}

Rows throughMemory(const Member& me) {
  return {me.values[(me.lane + me.subGroup + 1) % me.values.size()]};
}

Words outputOf(Rows (*kernel)(const Member&), const Words& input, std::size_t groupSize,
               std::size_t width) {
  Words output(Rows().size() * input.size());
  for (std::size_t item = 0; item < input.size(); ++item) {
    const std::size_t local = item % groupSize;
    const std::size_t lane = local % width;
    const Rows rows =
        kernel({std::span(input).subspan(item - lane, std::min(width, groupSize - local + lane)),
                lane, Word(local / width), Word((groupSize + width - 1) / width)});
    for (std::size_t row = 0; row < rows.size(); ++row)
      output[row * input.size() + item] = rows[row];
  }
  return output;
}

void expectSubGroupsOf(std::size_t width, const std::vector<std::size_t>& groupSizes,
                       const Variables& device, std::vector<Variables> variants = {},
                       const std::string& options = "") {
  Batch batch{.source = readFile(TEST_KERNELS "/sub_groups.cl"),
              .options = "-cl-std=CL3.0 " + options};
  std::vector<Words> expected;
  for (const std::size_t groupSize : groupSizes) {
    Words input(3 * groupSize);
    std::ranges::generate(input, std::mt19937(groupSize));
    for (const auto& [name, kernel] :
         {std::pair("together", &together), {"apart", apart}, {"throughMemory", throughMemory}}) {
      expected.push_back(outputOf(kernel, input, groupSize, width));
      batch.calls.push_back(
          {name, {{input.size()}, {groupSize}}, {input, Words(expected.back().size())}});
    }
    batch.calls.back().arguments.emplace_back(Local{4 * groupSize});
  }

  std::vector<CallResult> first;
  variants.emplace_back();
  for (Variables& variables : variants) {
    variables.insert(device.begin(), device.end());
    for (const char* engine : {"fibers", "lockstep"}) {
      if (device.contains("MPPASIM_ENGINE") && device.at("MPPASIM_ENGINE") != engine)
        continue;
      variables["MPPASIM_ENGINE"] = engine;
      const std::vector<CallResult> results = runOnMppasim(batch, variables);
      if (first.empty())
        first = results;
      for (std::size_t i = 0; i < results.size(); ++i) {
        SCOPED_TRACE(batch.calls[i].kernel + " in groups of " +
                     std::to_string(batch.calls[i].range.local[0]) + ", " + describe(variables));
        EXPECT_EQ(results[i].engine, engine);
        EXPECT_EQ(results[i].buffers[1], expected[i]);
        EXPECT_EQ(results[i].figures, first[i].figures);
        EXPECT_THAT(results[i].findings, testing::IsEmpty());
      }
    }
  }
}

TEST(SubGroups, AreThePesOfAUnitOnEveryHost) {
  expectSubGroupsOf(16, {1, 7, 16, 40, 256}, {{"MPPASIM_DEVICE", "mppa256-wide"}}, hostVariants());
}

TEST(SubGroups, FollowTheDevice) {
  expectSubGroupsOf(16, {16}, {{"MPPASIM_DEVICE", "coolidge"}});
  expectSubGroupsOf(5, {16}, {{"MPPASIM_SET", "pes_per_unit=5"}});
  expectSubGroupsOf(
      64, {200},
      {{"MPPASIM_SET", "pes_per_unit=128,max_work_group_size=256"}, {"MPPASIM_ENGINE", "fibers"}});
  expectSubGroupsOf(1, {4}, {{"MPPASIM_SET", "dispatch.group_on=pe"}});
}

TEST(SubGroups, AreTheSameWithoutOptimisation) {
  expectSubGroupsOf(16, {24}, {{"MPPASIM_DEVICE", "mppa256-wide"}}, {}, "-cl-opt-disable");
}

TEST(SubGroups, AReductionCostsTwoBarriers) {
  const Batch batch{.source = readFile(TEST_KERNELS "/sub_groups.cl"),
                    .calls = {{"reduceOnce", {{16}, {16}}, {Words(16)}}},
                    .options = "-cl-std=CL3.0"};
  const auto timeWith = [&](const std::string& latency) {
    return runOnMppasim(batch, {{"MPPASIM_SET", "clock_mhz=1000,latencies.barrier=" + latency}})[0]
        .figures.at("simulated_ns");
  };
  EXPECT_EQ(timeWith("101000") - timeWith("100000"), 2000U);
}

} // namespace
} // namespace mppasim::test
