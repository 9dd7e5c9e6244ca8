#include "device_sim/config/settings.h"

#include <gmock/gmock.h>

#include <cstdlib>

namespace mppasim::config {
namespace {

class SettingsTest : public testing::Test {
protected:
  SettingsTest() { clear(); }
  ~SettingsTest() override { clear(); }

  static void clear() {
    for (const Option& option : allOptions())
      unsetenv(option.variable);
  }
  static void set(const char* variable, const char* value) { setenv(variable, value, 1); }
};

TEST_F(SettingsTest, HasDefaults) {
  set("MPPASIM_ENGINE", "");
  const Settings settings = Settings::fromEnvironment();
  EXPECT_EQ(settings.device.name, "mppa256");
  EXPECT_EQ(settings.engine, std::nullopt);
  EXPECT_EQ(settings.timeout, std::nullopt);
  EXPECT_GE(settings.threads, 1U);
  EXPECT_TRUE(settings.json.empty());
  EXPECT_FALSE(settings.logApiErrors);
}

TEST_F(SettingsTest, ReadsEveryVariable) {
  set("MPPASIM_DEVICE", "mppa256-wide");
  set("MPPASIM_SET", "page_size=1K");
  set("MPPASIM_ENGINE", " Fibers");
  set("MPPASIM_THREADS", "3");
  set("MPPASIM_TIMEOUT", "250ms");
  set("MPPASIM_JIT_CPU", "haswell");
  set("MPPASIM_JSON", "never-written.json");
  set("MPPASIM_LOG_ERRORS", "yes");
  const Settings settings = Settings::fromEnvironment();
  EXPECT_EQ(settings.device.maxWorkGroupSize, 1024U);
  EXPECT_EQ(settings.device.pageSize, 1024U);
  EXPECT_EQ(settings.engine, Engine::Fibers);
  EXPECT_EQ(settings.threads, 3U);
  EXPECT_EQ(settings.timeout, std::chrono::milliseconds(250));
  EXPECT_EQ(settings.jitCpu, "haswell");
  EXPECT_EQ(settings.json, std::filesystem::current_path() / "never-written.json");
  EXPECT_FALSE(std::filesystem::exists(settings.json));
  EXPECT_TRUE(settings.logApiErrors);
}

TEST_F(SettingsTest, FlagsOverrideVariablesAndAddAssignments) {
  set("MPPASIM_ENGINE", "nonsense");
  set("MPPASIM_SET", "page_size=1K,boards=2");
  const Settings settings =
      Settings::fromEnvironment({{"--engine", {"lockstep"}}, {"--set", {"boards=3"}}});
  EXPECT_EQ(settings.engine, Engine::Lockstep);
  EXPECT_EQ(settings.device.pageSize, 1024U);
  EXPECT_EQ(settings.device.boards, 3U);
}

TEST_F(SettingsTest, FindsTheCache) {
  set("HOME", "/home/a b");
  set("XDG_CACHE_HOME", "relative");
  EXPECT_EQ(Settings::fromEnvironment().cache, "/home/a b/.cache/mppasim");
  set("XDG_CACHE_HOME", "/caches");
  EXPECT_EQ(Settings::fromEnvironment().cache, "/caches/mppasim");
  set("MPPASIM_CACHE", "/mine");
  EXPECT_EQ(Settings::fromEnvironment().cache, "/mine");
  set("MPPASIM_CACHE", "off");
  EXPECT_EQ(Settings::fromEnvironment().cache, "");
}

TEST_F(SettingsTest, AKernelIsChosenWithItsBlocks) {
  Settings settings;
  settings.kernels = {"sort"};
  EXPECT_TRUE(settings.selects("sort") && settings.selects("sort.block12"));
  EXPECT_FALSE(settings.selects("sorted") || settings.selects("scan.block12"));
}

TEST_F(SettingsTest, RefusalsNameTheVariable) {
  const std::pair<const char*, const char*> cases[] = {
      {"MPPASIM_SET", "page_size"},      {"MPPASIM_ENGINE", "fast"},
      {"MPPASIM_THREADS", "0"},          {"MPPASIM_THREADS", "4294967297"},
      {"MPPASIM_TIMEOUT", "soon"},       {"MPPASIM_LOG_ERRORS", "maybe"},
      {"MPPASIM_JSON", "/no/such/file"}, {"MPPASIM_JSON", "."},
  };
  for (const auto& [variable, value] : cases) {
    set(variable, value);
    EXPECT_THAT([] { Settings::fromEnvironment(); },
                testing::ThrowsMessage<SettingsError>(
                    testing::AllOf(testing::StartsWith(variable), testing::HasSubstr(value))));
    clear();
  }
}

} // namespace
} // namespace mppasim::config
