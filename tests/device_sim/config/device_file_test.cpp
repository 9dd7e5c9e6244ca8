#include "device_sim/config/device_file.h"
#include "device_sim/config/device_keys.h"
#include "device_sim/config/quantity.h"
#include "device_sim/config/settings.h"

#include <gmock/gmock.h>

#include <random>
#include <sstream>

namespace mppasim::config {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Device deviceFrom(std::string_view text) { return DeviceFile::parse(text, "chip.toml").device(); }

void expectSampleValues(const Device& device) {
  const InstructionCosts& cost = device.costs;
  const Latencies& latency = device.latencies;
  using Values = std::vector<std::uint64_t>;
  EXPECT_EQ(device.name, "sample");
  EXPECT_EQ(device.description, "A \"sample\" device");
  EXPECT_EQ((Values{device.boards, device.computeUnits, device.pesPerUnit, device.maxWorkGroupSize,
                    device.localMemory, device.stackSize, device.stackFrame, device.globalMemory,
                    device.pageSize, device.pagesPerPe, device.clockMhz}),
            (Values{2, 3, 4, 5, 6144, 7168, 8, 1'610'612'736, 512, 9, 1010}));
  EXPECT_EQ((Values{device.slots.alu, device.slots.multiply, device.slots.memory}),
            (Values{11, 12, 13}));
  EXPECT_EQ(
      (Values{cost.alu, cost.multiply, cost.divide, cost.floatOp, cost.doubleOp, cost.floatDivide,
              cost.mathFunction, cost.memory, cost.localAtomic, cost.branch}),
      (Values{14, 15, 16, 17, 18, 19, 20, 21, 22, 23}));
  EXPECT_EQ((Values{latency.nocRoundTrip, latency.faultTrap, latency.dmaSetup, latency.barrier,
                    latency.groupStart, latency.launch, latency.hostLink}),
            (Values{24, 25, 26, 27, 28, 29, 30}));
  EXPECT_EQ((Values{device.bandwidths.linkPerCycle, device.bandwidths.ddrPerSecond,
                    device.bandwidths.hostLinkPerSecond}),
            (Values{31, 3'200'000'000, 3'300'000'000}));
}

TEST(DeviceFile, ReadsFormat1AndItsOwnOutput) {
  const DeviceFile sample = DeviceFile::load(DEVICE_SAMPLES "/format1.toml");
  expectSampleValues(sample.device());
  expectSampleValues(deviceFrom(sample.text()));
}

TEST(DeviceFile, OnePriceServesTheMathFunctionsThatAFileDoesNotList) {
  const Device device = deviceFrom("math.pow = 900\ncosts.math_function = 7");
  EXPECT_EQ(mathPrice(device, "pow"), 900U);
  EXPECT_EQ(mathPrice(device, "tgamma"), 7U);
  EXPECT_EQ(mathPrice(DeviceFile::load(DEVICE_SAMPLES "/format1.toml").device(), "sin"), 20U);
}

TEST(DeviceFile, OnlyPresetsThatWereComparedWithABoardQuoteAnError) {
  for (const std::string_view name : presetNames())
    EXPECT_THAT(timingCaveat(presetDevice(name)),
                HasSubstr(name.starts_with("mppa256") ? "not validated" : "% at worst"))
        << name;
}

TEST(DeviceFile, AChangedDeviceIsNoLongerValidated) {
  DeviceFile file = DeviceFile::parse("validation = 'within 1% of a board'", "chip.toml");
  file.apply("boards=2", "--set");
  EXPECT_EQ(timingCaveat(deviceFrom(file.text())),
            "Times on chip are estimates: within 1% of a board.");
  file.apply("clock_mhz=500", "--set");
  EXPECT_THAT(timingCaveat(file.device()), HasSubstr("not validated against hardware"));
}

TEST(DeviceFile, PresetsHaveKalraysGeometry) {
  const Device device = presetDevice("mppa256");
  EXPECT_EQ(device.name, "mppa256");
  EXPECT_EQ(device.computeUnits, 16U);
  EXPECT_EQ(device.pesPerUnit, 16U);
  EXPECT_EQ(device.maxWorkGroupSize, 16U);
  EXPECT_EQ(device.localMemory, 131072U);
  EXPECT_EQ(device.stackSize, 4096U);
  EXPECT_EQ(device.globalMemory, 1U << 30);
  EXPECT_EQ(device.pageSize, 8192U);
  EXPECT_EQ(device.pagesPerPe, 10U);

  const Device wide = presetDevice("MPPA256-wide");
  EXPECT_EQ(wide.name, "mppa256-wide");
  EXPECT_EQ(wide.maxWorkGroupSize, 1024U);
  EXPECT_EQ(wide.stackSize, 65536U);
  EXPECT_EQ(wide.pageSize, 8192U);
}

TEST(DeviceFile, ExtensionsAreListedOrTakenAway) {
  using testing::ElementsAre;
  EXPECT_THAT(deviceFrom("opencl.extensions = ['cl_khr_fp64', 'cl_khr_fp16']").openCl.extensions(),
              ElementsAre("cl_khr_fp16", "cl_khr_fp64"));
  const DeviceFile file =
      DeviceFile::parse("opencl.extensions = 'all -cl_khr_subgroups'", "a.toml");
  const OpenClOffer offer = deviceFrom(file.text()).openCl;
  EXPECT_TRUE(offer.has("cl_khr_fp16"));
  EXPECT_FALSE(offer.has("cl_khr_subgroups") || offer.has("cl_khr_subgroup_ballot"));
  EXPECT_THAT([] { deviceFrom("opencl.extensions = 'cl_khr_fp61'"); },
              ThrowsMessage<SettingsError>(HasSubstr("cl_khr_fp61")));
}

TEST(DeviceFile, TheK1DialectOffersNothingNew) {
  for (const Device& device : {presetDevice("mppa256-k1"), deviceFrom("dialect = 'k1'")}) {
    EXPECT_TRUE(device.openCl.isOpenCl12());
    for (const char* name :
         {"cl_khr_fp16", "cl_khr_subgroups", "cl_khr_il_program", "cl_ext_cxx_for_opencl"})
      EXPECT_FALSE(device.openCl.has(name)) << name;
  }
}

TEST(DeviceFile, PresetsGiveTheSourceOfEveryValue) {
  for (const std::string_view name : presetNames()) {
    std::istringstream text(DeviceFile::load(name).text());
    std::size_t marked = 0;
    for (std::string line; std::getline(text, line);)
      marked +=
          testing::Value(line, testing::ContainsRegex("# (published: |fitted: |assumed)")) ? 1 : 0;
    EXPECT_EQ(marked, deviceKeys().size()) << name;
  }
}

TEST(DeviceFile, OneKeyIsEnoughHoweverItIsSaved) {
  for (const char* text : {"page_size = 4096", "page_size=\"4 KiB\"\n", "page_size = '4k'",
                           "\xef\xbb\xbf# Größe\r\n\r\n\tPage-Size   = \"4KB\"  # half\r\n"}) {
    const Device device = deviceFrom(text);
    EXPECT_EQ(device.name, "chip");
    EXPECT_EQ(device.pageSize, 4096U) << text;
    EXPECT_EQ(device.pagesPerPe, 10U);
  }
  EXPECT_EQ(deviceFrom("base = 'mppa256-wide'").maxWorkGroupSize, 1024U);
}

TEST(DeviceFile, AMemorySystemBringsItsPoliciesUnlessTheyAreGiven) {
  const auto policies = [](const Device& device) {
    return std::pair(device.cache.replacement, device.cache.writes);
  };
  EXPECT_EQ(policies(deviceFrom("memory_system = 'lines'")),
            std::pair(Replacement::Lru, WritePolicy::Through));
  EXPECT_EQ(policies(presetDevice("coolidge", "memory_system=pages")),
            std::pair(Replacement::Fifo, WritePolicy::Back));
  for (const Device& device :
       {deviceFrom("page_replacement = 'random'\nmemory_system = 'lines'"),
        presetDevice("mppa256", "level1.replacement=random,memory_system=lines")})
    EXPECT_EQ(policies(device), std::pair(Replacement::Random, WritePolicy::Through));
}

TEST(DeviceFile, RefusalsNameTheLineAndTheCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"\npagesize = 64", "chip.toml:2: unknown key 'pagesize'; did you mean 'page_size'?"},
      {"fault_trap = 1", "did you mean 'latencies.fault_trap'?"},
      {"[costs]\npage_size = 64", "'page_size' belongs above the first [table]"},
      {"colour = 1", "chip.toml:1: unknown key 'colour'; `mppasim devices"},
      {"page_size = 1000", "chip.toml:1: page_size must be a power of two, not '1000'"},
      {"page_size = 32", "from 64 B to 1 GiB, not '32'"},
      {"page_size = 8 KiB", "need quotes"},
      {"pages_per_pe = 0", "pages_per_pe must be a whole number, from 1 to 4096, not '0'"},
      {"pages_per_pe = -1", "not '-1'"},
      {"pages_per_pe = 2.5", "not '2.5'"},
      {"pages_per_pe = 4294967297", "not '4294967297'"},
      {"pages_per_pe = true", "not 'true'"},
      {"pages_per_pe = [1]", "pages_per_pe must be a whole number"},
      {"costs.float = 0", "costs.float must be"},
      {"bandwidths.ddr = 12.8", "bandwidths.ddr must be a rate"},
      {"boards = 1\nBoards = 2", "chip.toml:2: boards was already set in line 1"},
      {"new_key = 1\nformat = 2", "chip.toml:2: format 2 needs a newer mppasim"},
      {"format = 'one'", "format must be 1"},
      {"base = 'mppa265'", "base 'mppa265' is not a preset"},
      {"name = \"a\\nb\"", "name must be one line"},
      {"global_memory = '4K'", "is larger than global_memory (4 KiB, from chip.toml:1)"},
      {"global_memory = '8G'\npage_size = 64", "pages of page_size (64 B, from chip.toml:2)"},
      {"stack_size = 32", "is larger than stack_size (32 B, from chip.toml:1)"},
      {"memory_system = 'dsm'", "memory_system must be 'pages' or 'lines', not 'dsm'"},
      {"memory_system = 'Lines'\ncache.ways = 4", "(10) to be a multiple of cache.ways (4)"},
      {"memory_system = 'lines'\ncache.shared_size = '8K'", "chip.toml:2) is not a multiple of"},
      {"level2.block_size = 96", "level2.block_size must be a power of two, not '96'"},
      {"level2.size = 0\ncache.shared_size = 0", "2: cache.shared_size was already set in line 1"},
      {"[level3]\nscope = 'pe'\nsize = '8M'", "for each of 16 PEs is more than a unit's limit"},
      {"page_replacement = 'mru'", "must be 'fifo'"},
      {"name = ''", "name must not be empty"},
      {"", "chip.toml: the file sets no key"},
      {"\n\n[costs", "chip.toml:3: "},
      {"\xff\xfep", "UTF-16"},
      {std::string(1000, '.'), "dots in a line"},
  };
  for (const auto& refusal : cases)
    EXPECT_THAT([&] { deviceFrom(refusal.first); },
                ThrowsMessage<SettingsError>(HasSubstr(refusal.second)))
        << refusal.first;
}

TEST(DeviceFile, UnreadableFilesAreNamed) {
  const std::pair<const char*, const char*> cases[] = {
      {"mpa256", "did you mean 'mppa256'?"},
      {DEVICE_SAMPLES, "Is a directory"},
      {"/dev/zero", "/dev/zero: a device file may have at most 64 KiB"},
  };
  for (const auto& refusal : cases)
    EXPECT_THAT([&] { DeviceFile::load(refusal.first); },
                ThrowsMessage<SettingsError>(HasSubstr(refusal.second)));
}

TEST(DeviceFile, AssignmentsMayBeListedInSeveralWays) {
  for (const char* list : {"page_size=4K,costs.alu=3", "page_size = 4 KiB costs.alu = 3",
                           " PAGE_SIZE=\"4 kb\"; costs.alu=3, ", "page_size=4096\ncosts.alu=3\n"}) {
    const Device device = presetDevice("mppa256", list);
    EXPECT_EQ(device.pageSize, 4096U) << list;
    EXPECT_EQ(device.costs.alu, 3U) << list;
  }
  for (const char* bad : {"page_size", "page_size=", "=1", "page_size=4,096", "base=mppa256",
                          "boards=2,boards", "name=\xff"})
    EXPECT_THAT([&] { presetDevice("mppa256", bad); },
                ThrowsMessage<SettingsError>(HasSubstr("--set: ")))
        << bad;
}

TEST(DeviceFile, DamagedFilesAreReadOrRefused) {
  const std::string original = DeviceFile::load("mppa256").text();
  std::mt19937 random(1);
  unsigned refused = 0;
  for (unsigned round = 0; round < 1000; ++round) {
    std::string text = original;
    text[random() % text.size()] = static_cast<char>(random());
    text.erase(random() % text.size(), random() % 4);
    try {
      const Device device = deviceFrom(text);
      for (const DeviceKey& key : deviceKeys())
        ASSERT_EQ(key.field.get(device),
                  std::clamp(key.field.get(device), key.bounds.least, key.bounds.most));
    } catch (const SettingsError& error) {
      ASSERT_THAT(error.what(), HasSubstr("chip.toml"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 0U);
}

TEST(Quantity, ReadsUnits) {
  for (const char* text : {"8192", "8 KiB", "8K", "8k", "8KB", " 8\tkib ", "8192 B", "8.0K"})
    EXPECT_EQ(parseQuantity(text, Quantity::Size), 8192U) << text;
  EXPECT_EQ(parseQuantity("18446744073709551615", Quantity::Size), UINT64_MAX);
  EXPECT_EQ(parseQuantity("12.8 GB/s", Quantity::Rate), 12'800'000'000U);
  EXPECT_EQ(parseQuantity("1 GiB/s", Quantity::Rate), 1U << 30);
  EXPECT_EQ(parseQuantity("1.5", Quantity::Duration), 1500U);
  EXPECT_EQ(parseQuantity("2min", Quantity::Duration), 120'000U);
  for (const char* text : {"", ".", "K", "-1", "1.2.3", "0.3 K", "8 KK", "8 1", "1e3",
                           "18446744073709551616", "16777216 TiB"})
    EXPECT_EQ(parseQuantity(text, Quantity::Size), std::nullopt) << text;
}

TEST(Quantity, RandomValuesSurvivePrinting) {
  std::mt19937_64 random(2);
  for (unsigned round = 0; round < 20'000; ++round) {
    const auto quantity = static_cast<Quantity>(round % 4);
    std::uint64_t value = random() >> (random() % 64);
    for (auto zeros = random() % 12; zeros > 0; --zeros)
      value *= quantity == Quantity::Size ? 16 : 10;
    ASSERT_EQ(parseQuantity(formatQuantity(value, quantity), quantity), value);
  }
}

TEST(Quantity, RandomSizesAgreeWithStrtold) {
  constexpr std::string_view alphabet = "0001234567899.. kKMGB-";
  std::mt19937 random(3);
  unsigned accepted = 0;
  for (unsigned round = 0; round < 100'000; ++round) {
    std::string text(random() % (round % 8 == 0 ? 40 : 8), ' ');
    for (char& letter : text)
      letter = alphabet[random() % alphabet.size()];
    const std::optional<std::uint64_t> size = parseQuantity(text, Quantity::Size);
    if (!size)
      continue;
    long double expected = std::strtold(text.c_str(), nullptr);
    for (const char letter : text)
      expected *= letter == 'G'          ? 1 << 30
                  : letter == 'M'        ? 1 << 20
                  : (letter | 32) == 'k' ? 1024
                                         : 1;
    ASSERT_EQ(static_cast<long double>(*size), expected) << text;
    ++accepted;
  }
  EXPECT_GT(accepted, 1000U);
}

} // namespace
} // namespace mppasim::config
