#include "device_sim/config/device_file.h"
#include "device_sim/results/journal_reader.h"
#include "device_sim/results/observers.h"
#include "device_sim/results/run_log.h"
#include "tests/support/process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <thread>

namespace mppasim::results {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class RunLogTest : public testing::Test {
protected:
  RunLogTest() {
    settings.device = config::presetDevice("mppa256", "page_size=4K");
    settings.json = folder / "run.json";
  }

  [[nodiscard]] nlohmann::json written() const {
    return nlohmann::json::parse(test::readFile(settings.json));
  }

  static std::vector<std::string> kernelsIn(const JournalReader& reader) {
    std::vector<std::string> names;
    reader.forEachLaunch([&](const LaunchRecord& launch) { names.push_back(launch.kernel); });
    return names;
  }

  test::ScratchFolder folder;
  config::Settings settings;
};

TEST_F(RunLogTest, WritesAllOfFormat1) {
  RunLog log(settings);
  log.append(LaunchRecord{1,
                          "fir",
                          2,
                          {2, {3, 4, 0}, {50, 60, 1}, {5, 2, 1}},
                          config::Engine::Fibers,
                          "it has a \"spin-wait\"",
                          {7, 8, 9, 10, 11, 12},
                          13,
                          {{100, 114}, 6}});
  log.append(Finding{FindingKind::OutOfBounds, "fir", "caf\xe9.cl", 4, "a\nb"});
  log.finish();

  const nlohmann::json actual = written().flatten();
  const nlohmann::json sample =
      nlohmann::json::parse(test::readFile(RUN_SAMPLES "/format1.json")).flatten();
  for (const auto& [path, value] : sample.items())
    EXPECT_EQ(actual.at(path).dump(), value.dump()) << path;
}

TEST_F(RunLogTest, AnEmptyRunReplacesAnOlderFile) {
  test::writeFile(settings.json, std::string(100'000, 'x'));
  RunLog(settings).finish();
  EXPECT_EQ(written().at("launches").dump(), "[]");
  EXPECT_EQ(written().at("findings").dump(), "[]");
}

TEST_F(RunLogTest, LaunchesFromManyThreadsComeInEnqueueOrder) {
  constexpr unsigned threadCount = 4;
  constexpr unsigned launchCount = 1000;
  RunLog log(settings);
  {
    std::vector<std::jthread> threads(threadCount);
    for (unsigned first = 0; first < threadCount; ++first)
      threads[first] = std::jthread([&log, first] {
        for (unsigned i = first; i < launchCount; i += threadCount)
          log.append(LaunchRecord{launchCount - 1 - i, "k"});
      });
  }
  log.finish();
  const nlohmann::json launches = written().at("launches");
  ASSERT_EQ(launches.size(), launchCount);
  for (unsigned i = 0; i < launchCount; ++i)
    ASSERT_EQ(launches[i].at("sequence").get<unsigned>(), i);
}

TEST_F(RunLogTest, AFindingIsReportedOnceForItsLine) {
  Observers observers(settings.check);
  auto& log = observers.attach<RunLog>(settings);
  testing::internal::CaptureStderr();
  for (const unsigned line : {4, 5, 4})
    observers.report({FindingKind::OutOfBounds, "fir", "fir.cl", line, "too far"});
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "mppasim: out-of-bounds in kernel 'fir', fir.cl:4: too far\n"
            "mppasim: out-of-bounds in kernel 'fir', fir.cl:5: too far\n");
  log.finish();
  EXPECT_EQ(written().at("findings").size(), 2U);
}

TEST_F(RunLogTest, ProcessesShareTheLaunchersJournal) {
  settings.runFolder = folder.path();
  const Journal journal = Journal::create(folder.path());
  RunLog parent(settings);
  RunLog child(settings);
  parent.append(LaunchRecord{2, "second"});
  parent.append(LaunchRecord{1, "first"});
  child.append(LaunchRecord{0, "child"});
  parent.append(LaunchRecord{3, "last"});
  parent.finish();
  EXPECT_THAT(kernelsIn(JournalReader(journal)), ElementsAre("first", "second", "child", "last"));
  EXPECT_FALSE(std::filesystem::exists(settings.json));
}

TEST_F(RunLogTest, ThousandsOfLaunchesAreInTheFileAtOnce) {
  std::array journals{Journal::create(folder.path()), Journal::open(folder.path())};
  std::vector<std::string> names;
  for (std::uint64_t i = 0; i < 6000; ++i) {
    names.push_back(std::string(i == 5000 ? 100'000 : i % 50, 'k') + std::to_string(i));
    journals[i % 2].append(LaunchRecord{i, names.back()});
  }
  const JournalReader reader(journals[0]);
  std::vector<std::string> read = kernelsIn(reader);
  std::ranges::sort(read);
  std::ranges::sort(names);
  EXPECT_TRUE(reader.complete());
  EXPECT_TRUE(read == names);
}

TEST_F(RunLogTest, AJournalCutAnywhereKeepsItsWholeRecords) {
  Journal journal = Journal::create(folder.path());
  journal.append(LaunchRecord{0, "whole"});
  journal.append(LaunchRecord{1, "cut"});
  const Journal::Contents contents = journal.contents();
  const std::string_view second = contents.entries.at(1).bytes;
  const auto start = static_cast<std::size_t>(second.data() - contents.mapping.get());
  for (std::size_t size = start + second.size() - 1; size >= start - 4; --size) {
    std::filesystem::resize_file(folder / "journal", size);
    const JournalReader reader(journal);
    ASSERT_FALSE(reader.complete());
    ASSERT_THAT(kernelsIn(reader), ElementsAre("whole"));
  }
}

TEST_F(RunLogTest, TuningsAndLossesOfTheTraceTravelInTheSameJournal) {
  Journal journal = Journal::create();
  EXPECT_FALSE(JournalReader(journal).traceLoss());
  const Tuning tuning{.kernel = "fir", .trials = {{.time = 7, .rejection = "changes 'out'"}}};
  for (const std::uint64_t lost : {2, 1}) {
    journal.append(tuning);
    journal.append(TraceLoss{lost});
  }
  const JournalReader reader(journal);
  EXPECT_EQ(reader.traceLoss().value_or(TraceLoss()).launches, 3U);
  ASSERT_EQ(reader.tunings().size(), 1U);
  EXPECT_EQ(reader.tunings()[0].trials.at(0).time, 7U);
  EXPECT_EQ(reader.tunings()[0].trials.at(0).rejection, "changes 'out'");
}

TEST_F(RunLogTest, FailuresAreToldAndNotThrown) {
  testing::internal::CaptureStderr();
  settings.json = "/dev/full";
  RunLog(settings).finish();
  settings.runFolder = folder / "gone";
  RunLog(settings).append(LaunchRecord{});
  const std::string told = testing::internal::GetCapturedStderr();
  EXPECT_THAT(told, HasSubstr("mppasim: can't write /dev/full: No space left"));
  EXPECT_THAT(told, HasSubstr("not recorded: " + folder / "gone"));
}

} // namespace
} // namespace mppasim::results
