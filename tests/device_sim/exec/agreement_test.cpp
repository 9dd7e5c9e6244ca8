// Both engines must give PoCL's results, and each other's counts and times, on any host.
//
// MPPASIM_TEST_SEEDS=1000-1999 runs the random kernels of those seeds in place of the usual ones.
#include "tests/device_sim/exec/random_kernel.h"
#include "tests/support/process.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <regex>
#include <set>
#include <span>

namespace mppasim::test {
namespace {

std::string firstDifference(const CallResult& actual, const CallResult& expected) {
  for (std::size_t argument = 0; argument < expected.buffers.size(); ++argument) {
    const Words& words = actual.buffers[argument];
    const auto [got, wanted] = std::ranges::mismatch(words, expected.buffers[argument]);
    if (got != words.end())
      return "word " + std::to_string(got - words.begin()) + " of argument " +
             std::to_string(argument) + " is " + std::to_string(*got) + ", not " +
             std::to_string(*wanted);
  }
  return "";
}

std::string describeCall(const KernelCall& call) {
  return call.kernel + ", global " + testing::PrintToString(call.range.global) + ", local " +
         testing::PrintToString(call.range.local) + ", offset " +
         testing::PrintToString(call.range.offset);
}

/// Runs `batch` on each engine, as it is and in each of `variants`.
void expectAgreement(const Batch& batch, const Variables& device, std::vector<Variables> variants) {
  const std::vector<CallResult> reference = runOnPocl(batch);
  std::vector<CallResult> first;
  variants.insert(variants.begin(), Variables{{"MPPASIM_THREADS", "3"}});
  for (Variables& variables : variants) {
    variables.insert(device.begin(), device.end());
    for (const char* engine : {"fibers", "lockstep"}) {
      variables["MPPASIM_ENGINE"] = engine;
      const std::vector<CallResult> results = runOnMppasim(batch, variables);
      if (first.empty())
        first = results;
      for (std::size_t i = 0; i < results.size(); ++i) {
        SCOPED_TRACE(describeCall(batch.calls[i]) + ", with " + describe(variables));
        EXPECT_EQ(results[i].engine, engine);
        EXPECT_EQ(firstDifference(results[i], reference[i]), "") << "The result isn't PoCL's.";
        EXPECT_EQ(results[i].figures, first[i].figures);
        EXPECT_THAT(results[i].findings, testing::IsEmpty());
      }
    }
  }
}

struct TestDeviceChoice {
  const char* preset;
  const char* assignments;
  unsigned largestGroup;

  [[nodiscard]] Variables variables() const {
    return {{"MPPASIM_DEVICE", preset}, {"MPPASIM_SET", assignments}};
  }
};

// Small pages and caches make these small kernels evict.
constexpr TestDeviceChoice deviceChoices[] = {
    {"mppa256", "", 16},
    {"mppa256", "page_size=256,pages_per_pe=3", 16},
    {"mppa256-wide", "page_size=1K", 256},
    {"mppa256", "page_size=64,pages_per_pe=1,compute_units=5", 16},
    {"mppa256-wide", "page_size=128,pages_per_pe=4", 40},
    {"mppa256", "page_size=512,pages_per_pe=2", 16},
    {"mppa256", "page_size=64", 16},
    {"coolidge", "", 16},
    {"coolidge", "pages_per_pe=6,cache.ways=2,cache.shared_size=2K,max_work_group_size=64", 64},
    {"coolidge", "dispatch.group_on=pe,compute_units=2,pages_per_pe=8", 16},
    {"coolidge",
     "pages_per_pe=2,cache.ways=2,cache.writes=back,cache.prefetch=1,level2.size=2K,"
     "level2.scope=pe,level3.size=8K,level3.banks=2,level3.replacement=random",
     16},
    {"mppa256-wide",
     "page_size=128,pages_per_pe=3,page_replacement=random,level2.size=1K,"
     "local.banks=4,local.latency=5",
     40},
    {"mppa256", "cache.path=direct,dispatch.split=all,bandwidths.ddr_burst=32", 16},
    {"mppa256", "page_size=256,dispatch.group_on=pe,compute_units=1", 16},
};

/// Seeds share a program and a device in tens, so that one seed always gets the same device.
constexpr std::uint32_t seedsInABatch = 10;

struct SeedRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

void PrintTo(const SeedRange& seeds, std::ostream* out) {
  *out << seeds.first << '-' << seeds.last;
}

const char* requestedSeeds() { return std::getenv("MPPASIM_TEST_SEEDS"); }

std::vector<SeedRange> seedBatches(std::uint32_t usualLast) {
  SeedRange all{0, usualLast};
  if (requestedSeeds() != nullptr) {
    const int given = std::sscanf(requestedSeeds(), "%u-%u", &all.first, &all.last);
    all.last = given == 1 ? all.first : all.last;
    if (given < 1 || all.first > all.last)
      throw std::invalid_argument("MPPASIM_TEST_SEEDS must be SEED or FIRST-LAST");
  }
  std::vector<SeedRange> batches;
  for (std::uint32_t batch = all.first / seedsInABatch; batch <= all.last / seedsInABatch; ++batch)
    batches.push_back({std::max(all.first, batch * seedsInABatch),
                       std::min(all.last, batch * seedsInABatch + seedsInABatch - 1)});
  return batches;
}

class RandomKernels : public testing::TestWithParam<SeedRange> {
protected:
  void TearDown() override {
    if (!HasFailure())
      return;
    const std::filesystem::path folder = FAILED_KERNELS;
    std::filesystem::create_directories(folder);
    for (const RandomKernel& kernel : kernels)
      writeFile(folder / (kernel.call.kernel + ".cl"),
                "// " + describeCall(kernel.call) + '\n' + kernel.source);
    std::printf("The sources are in %s. MPPASIM_TEST_SEEDS=N runs seed N alone.\n", folder.c_str());
  }

  std::vector<RandomKernel> kernels;
};

TEST_P(RandomKernels, Agree) {
  const std::uint32_t number = GetParam().first / seedsInABatch;
  const TestDeviceChoice& device = deviceChoices[number % std::size(deviceChoices)];
  Batch batch{.options = "-w"};
  for (std::uint32_t seed = GetParam().first; seed <= GetParam().last; ++seed) {
    const RandomKernel& kernel = kernels.emplace_back(randomKernel(seed, device.largestGroup));
    batch.source += kernel.source;
    batch.calls.push_back(kernel.call);
  }

  // Compiling takes most of the time, so the usual batches take turns with the variants.
  std::vector<Variables> variants = hostVariants();
  if (requestedSeeds() == nullptr)
    variants = {variants[number % variants.size()]};
  expectAgreement(batch, device.variables(), variants);
}

std::set<std::string> linesWithFindings(const CallResult& result) {
  const std::regex line(R"("line":\d+)");
  std::set<std::string> lines;
  for (const std::string& finding : result.findings)
    lines.insert(*std::sregex_token_iterator(finding.begin(), finding.end(), line));
  return lines;
}

// Both engines run what the optimiser has made, so only an unoptimised run can show its faults.
TEST_P(RandomKernels, WithFaultsAgreeWithoutOptimisation) {
  Batch batch{.options = "-w"};
  for (std::uint32_t seed = GetParam().first; seed <= GetParam().last; ++seed) {
    const RandomKernel& kernel = kernels.emplace_back(randomKernel(seed, 16, true));
    batch.source += kernel.source;
    batch.calls.push_back(kernel.call);
  }
  const std::vector<CallResult> optimized = runOnMppasim(batch, {});
  batch.options += " -cl-opt-disable";
  const std::vector<CallResult> plain = runOnMppasim(batch, {{"MPPASIM_ENGINE", "fibers"}});
  for (std::size_t i = 0; i < plain.size(); ++i) {
    SCOPED_TRACE(describeCall(batch.calls[i]));
    EXPECT_EQ(firstDifference(optimized[i], plain[i]), "");
    EXPECT_EQ(linesWithFindings(optimized[i]), linesWithFindings(plain[i]));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomKernels, testing::ValuesIn(seedBatches(209)));

class ScreenedKernels : public RandomKernels {};

// Under `check`, the lockstep engine screens each launch, and leaves those that it doubts to
// fibers.
TEST_P(ScreenedKernels, EndAsIfTheCheckerHadRunThem) {
  const std::uint32_t number = GetParam().first / seedsInABatch;
  const TestDeviceChoice& device = deviceChoices[number % std::size(deviceChoices)];
  Batch batch{.options = "-w"};
  for (std::uint32_t seed = GetParam().first; seed <= GetParam().last; ++seed) {
    const RandomKernel& kernel =
        kernels.emplace_back(randomKernel(seed, device.largestGroup, seed % 3 == 0));
    batch.source += kernel.source;
    batch.calls.push_back(kernel.call);
  }
  const auto checkOn = [&](const char* engine) {
    Variables variables = device.variables();
    variables.insert({{"MPPASIM_CHECK", "1"}, {"MPPASIM_ENGINE", engine}});
    return runOnMppasim(batch, variables);
  };
  const std::vector<CallResult> screened = checkOn("lockstep");
  const std::vector<CallResult> checked = checkOn("fibers");
  for (std::size_t i = 0; i < checked.size(); ++i) {
    SCOPED_TRACE(describeCall(batch.calls[i]));
    EXPECT_EQ(firstDifference(screened[i], checked[i]), "");
    EXPECT_EQ(screened[i].figures, checked[i].figures);
    EXPECT_EQ(screened[i].findings, checked[i].findings);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, ScreenedKernels, testing::ValuesIn(seedBatches(39)));

/// The kernels that `source` defines with the macro.
std::vector<std::string> kernelsOf(const std::string& source, const std::string& macro) {
  const std::regex definition('\n' + macro + R"(\((\w+)\))");
  std::vector<std::string> names(
      std::sregex_token_iterator(source.begin(), source.end(), definition, 1), {});
  EXPECT_THAT(names, testing::Not(testing::IsEmpty()));
  return names;
}

Batch oddShapes(const std::vector<Range>& ranges) {
  Batch batch{.source = readFile(TEST_KERNELS "/odd_shapes.cl"), .options = "-w"};
  for (const std::string& kernel : kernelsOf(batch.source, "SHAPE"))
    for (const Range& range : ranges)
      batch.calls.push_back(standardCall(kernel, range, batch.calls.size()));
  return batch;
}

TEST(OddShapes, AgreeInFullAndPartGroups) {
  expectAgreement(oddShapes({{{320}, {16}, {0}}, {{21}, {7}, {5}}, {{18}, {1}, {0}}}),
                  {{"MPPASIM_SET", "page_size=256,pages_per_pe=3"}}, {});
}

TEST(OddShapes, AgreeOnEveryHost) {
  expectAgreement(oddShapes({{{320}, {16}, {0}}}), {{"MPPASIM_SET", "page_size=2K"}},
                  hostVariants());
}

TEST(OddShapes, AgreeInLargeGroups) {
  expectAgreement(oddShapes({{{512}, {256}, {0}}, {{120}, {40}, {3}}}),
                  {{"MPPASIM_DEVICE", "mppa256-wide"}, {"MPPASIM_SET", "page_size=1K"}}, {});
}

TEST(OddShapes, AgreeWhenTheirAccessesAreLogged) {
  expectAgreement(
      oddShapes({{{320}, {16}, {0}}}),
      {{"MPPASIM_DEVICE", "coolidge"}, {"MPPASIM_SET", "pages_per_pe=12,level2.size=12K"}}, {});
}

TEST(OddShapes, AgreeWithoutOptimisation) {
  Batch batch = oddShapes({{{36}, {12}, {0}}});
  batch.options += " -cl-opt-disable";
  expectAgreement(batch, {}, {});
}

/// Two groups, whose work-items each have as many words as an entry of `lengths`.
Batch walks(std::size_t groupSize, const std::vector<std::uint32_t>& lengths) {
  Batch batch{.source = readFile(TEST_KERNELS "/walks.cl")};
  for (const std::uint32_t length : lengths) {
    Words input(2 * groupSize * length);
    std::ranges::generate(input, std::mt19937(length));
    for (const std::string& kernel : kernelsOf(batch.source, "WALK"))
      batch.calls.push_back(
          {kernel, {{2 * groupSize}, {groupSize}}, {Words(input.size()), input, length}});
  }
  return batch;
}

TEST(Walks, AgreeOnEveryHost) { expectAgreement(walks(16, {1024, 2500}), {}, hostVariants()); }

TEST(Walks, AgreeWhilePagesAreEvicted) {
  expectAgreement(walks(7, {512, 777}), {{"MPPASIM_SET", "page_size=1K,pages_per_pe=2"}}, {});
}

TEST(Walks, AgreeInLargeGroups) {
  for (const std::size_t groupSize : {64, 40})
    expectAgreement(walks(groupSize, {601}), {{"MPPASIM_DEVICE", "mppa256-wide"}}, {});
}

TEST(Walks, AgreeWithLongLines) {
  expectAgreement(walks(16, {601}),
                  {{"MPPASIM_DEVICE", "coolidge"}, {"MPPASIM_SET", "page_size=512"}}, {});
}

/// What the kernel `groupFunctions` writes, one row of `input.size()` for each function.
Words groupFunctionsOf(const Words& input, std::size_t groupSize) {
  std::array<Words, 6> rows;
  for (auto first = input.begin(); first != input.end(); first += std::ptrdiff_t(groupSize)) {
    const std::span group(first, groupSize);
    const auto greater = [](std::uint32_t a, std::uint32_t b) { return std::max(a, b); };
    std::fill_n(std::back_inserter(rows[0]), groupSize, std::reduce(group.begin(), group.end()));
    std::fill_n(std::back_inserter(rows[1]), groupSize, std::ranges::min(group));
    std::exclusive_scan(group.begin(), group.end(), std::back_inserter(rows[2]), 0U);
    std::inclusive_scan(group.begin(), group.end(), std::back_inserter(rows[3]), greater);
    std::fill_n(std::back_inserter(rows[4]), groupSize, group.back());
    std::fill_n(std::back_inserter(rows[5]), groupSize, groupSize > 20 ? 2 : 1);
  }
  Words all;
  for (const Words& row : rows)
    all.insert(all.end(), row.begin(), row.end());
  return all;
}

// PoCL has no work-group functions to compare with.
TEST(WorkGroupFunctions, AgreeWithTheStandardLibraryInGroupsOfAnySize) {
  constexpr std::array<std::size_t, 7> groupSizes{1, 7, 16, 21, 256, 300, 1024};
  Batch batch{.source = readFile(TEST_KERNELS "/opencl2.cl"), .options = "-cl-std=CL2.0"};
  std::vector<Words> expected;
  for (const std::size_t groupSize : groupSizes) {
    Words input(2 * groupSize);
    for (std::size_t i = 0; i < input.size(); ++i)
      input[i] = (i + 1) * 2654435761U;
    expected.push_back(groupFunctionsOf(input, groupSize));
    batch.calls.push_back(
        {"groupFunctions", {{input.size()}, {groupSize}}, {input, Words(expected.back().size())}});
  }
  const auto runOn = [&](const char* engine) {
    return runOnMppasim(batch, {{"MPPASIM_DEVICE", "mppa256-wide"}, {"MPPASIM_ENGINE", engine}});
  };
  const std::vector<CallResult> fibers = runOn("fibers");
  const std::vector<CallResult> lockstep = runOn("lockstep");
  for (std::size_t i = 0; i < groupSizes.size(); ++i) {
    SCOPED_TRACE(describeCall(batch.calls[i]));
    EXPECT_EQ(fibers[i].buffers[1], expected[i]);
    EXPECT_EQ(lockstep[i].buffers[1], expected[i]);
    EXPECT_EQ(lockstep[i].figures, fibers[i].figures);
    EXPECT_THAT(lockstep[i].findings, testing::IsEmpty());
  }
}

TEST(GenericPointers, TouchThePagesThatNamedOnesDo) {
  constexpr std::size_t items = 256;
  Words spaces(items);
  Words expected;
  for (std::size_t i = 0; i < items; ++i) {
    spaces[i] = i < items / 2 ? i % 3 : i / 16 % 3; // Lanes that differ, and then lanes that agree.
    expected.push_back(std::array{1023U, 2073U, 3027U}[spaces[i]]);
  }
  Batch batch{.source = readFile(TEST_KERNELS "/opencl2.cl"), .options = "-cl-std=CL2.0"};
  for (const char* kernel : {"genericPointers", "namedPointers"})
    batch.calls.push_back({kernel, {{items}, {16}}, {spaces, Words(items, 1), Words(items)}});
  const auto runOn = [&](const char* engine) {
    return runOnMppasim(batch, {{"MPPASIM_SET", "page_size=64"}, {"MPPASIM_ENGINE", engine}});
  };
  const std::vector<CallResult> fibers = runOn("fibers");
  const std::vector<CallResult> lockstep = runOn("lockstep");
  EXPECT_EQ(fibers[0].buffers[2], expected);
  EXPECT_EQ(lockstep[0].buffers, fibers[1].buffers);
  EXPECT_EQ(lockstep[0].figures, fibers[0].figures);
  for (const char* count : {"page_faults", "write_backs"})
    EXPECT_EQ(lockstep[0].figures.at(count), lockstep[1].figures.at(count)) << count;
}

} // namespace
} // namespace mppasim::test
