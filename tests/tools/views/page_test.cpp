#include "tests/tools/views/fixture.h"

#include <nlohmann/json.hpp>

#include <map>

#include <unistd.h>

namespace mppasim::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

class Views : public ToolTest {
protected:
  void report(const Words& traced) const {
    const Outcome trace = mppasim(Words{"trace", "-o", "run.trace", "--json", "run.json"} + traced);
    ASSERT_EQ(trace.status, 0) << trace.err;
    const Outcome views =
        mppasim({"report", "run.trace", "--html", "run.html", "--perfetto", "events.json"});
    ASSERT_EQ(views.status, 0) << views.err;
  }

  [[nodiscard]] json parsed(const std::string& file) const {
    return json::parse(readFile(folder / file));
  }

  [[nodiscard]] json pageData() const {
    return json::parse(between(readFile(folder / "run.html"), "application/json\">", "</script>"));
  }

  static std::string between(const std::string& text, const std::string& from, const char* to) {
    const std::string rest = text.substr(text.find(from)).substr(from.size());
    return rest.substr(0, rest.find(to));
  }
};

class Browser : public Views, public testing::WithParamInterface<std::string> {
protected:
  void SetUp() override {
    // conda-forge lacks them. On Debian, tools/test.sh has installed both.
    const std::string program = (GetParam() == "chromium" ? chromium() : firefox()).front();
    if (runProcess({{"sh", "-c", "command -v " + program}}).status != 0)
      GTEST_SKIP() << program << " is not installed";
    Views::SetUp();
  }

  /// What the function of data/visit.js that is named `tour` finds in the page.
  [[nodiscard]] json visited(const std::string& tour, const std::string& size,
                             const std::string& hash = "") const {
    std::string page = readFile(folder / "run.html");
    page.insert(page.find("</head>"), "<script>" + readFile(DATA_FOLDER "/visit.js") +
                                          "startTour(" + tour + ");</script>");
    writeFile(folder / "visited.html", page);
    const Words command = GetParam() == "chromium" ? chromium() : firefox();
    const Outcome browser = runProcess(
        {command + Words{"--window-size=" + size, "file://" + folder / "visited.html" + hash},
         {"HOME=" + folder.path().string()}});
    EXPECT_EQ(browser.status, 0) << browser.err;
    return json::parse(between(browser.out, "SEEN:", ":SEEN"));
  }

private:
  [[nodiscard]] Words chromium() const {
    Words words{"chromium",       "--headless",
                "--disable-gpu",  "--disable-quic",
                "--no-first-run", "--disable-background-networking",
                "--disable-sync", "--disable-component-update",
                "--dump-dom",     "--user-data-dir=" + folder / "profile"};
    if (geteuid() == 0)
      words.emplace_back("--no-sandbox");
    return words;
  }

  /// It ends once it has taken the screenshot.
  [[nodiscard]] Words firefox() const {
    writeFile(folder / "user.js", R"(user_pref("browser.dom.window.dump.enabled", true);)");
    return {"firefox-esr", "--headless",   "--offline",        "--profile",
            folder.path(), "--screenshot", folder / "page.png"};
  }
};

INSTANTIATE_TEST_SUITE_P(Page, Browser, testing::Values("chromium", "firefox"));

TEST_P(Browser, ShowsTheTrace) {
  report(program({"accumulate:4096:16*3", "cycle:32:16"}));
  const json seen = visited("read", "1400,900");
  ASSERT_THAT(seen["errors"], IsEmpty()) << seen["errors"];
  EXPECT_THAT(seen["kernels"], testing::UnorderedElementsAre("accumulate", "cycle"));
  EXPECT_THAT(seen["advice"], Contains("program.cl:8 in cycle"));

  EXPECT_EQ(seen["scrolledAtFirst"], 0);

  // The source has markup in it.
  EXPECT_EQ(seen["source"].get<std::string>() + '\n', readFile(DATA_FOLDER "/kernels.cl"));
  EXPECT_EQ(seen["images"], 0);
  EXPECT_EQ(seen["requests"], 0);

  // Each of 32 PEs faults on 12 pages, twice more on each, and on one page of `out`.
  EXPECT_EQ(seen["hotLine"][2], "1,152");
  EXPECT_THAT(seen["dots"], ElementsAre(32 * 12, 32 * 24, 0));
  EXPECT_EQ(seen["cells"], 256);
  EXPECT_EQ(seen["idleCells"], 256 - 32);
  EXPECT_THAT(seen["firstPe"], testing::IsSupersetOf({"Faults37", "Write-backs1"}));
  EXPECT_THAT(seen["whatIf"], Contains(json{{"x", 10}, {"y", 32 * 37}}));
  EXPECT_THAT(seen["whatIf"], Contains(json{{"x", 12}, {"y", 32 * 13}}));

  EXPECT_EQ(seen["rows"].size(), 1U + 2 + 16 + 1);
  EXPECT_THAT(seen["lastCommand"], testing::IsSupersetOf({"read_buffer", "Size256 KiB"}));
  EXPECT_NEAR(seen["zoom"].get<double>(), 2, 1e-9);
}

TEST_P(Browser, ShowsALoopsScheduleAndThePartsOfTheTime) {
  report(program({"endless_alone:2:2"}));
  const json seen = visited("readLoop", "1400,900");
  ASSERT_THAT(seen["errors"], IsEmpty()) << seen["errors"];
  EXPECT_THAT(seen["summary"].get<std::string>(), testing::HasSubstr("cycles a turn limited by"));
  EXPECT_THAT(seen["slots"], ElementsAre("cycle", "alu", "multiply", "memory", "branch", "lines"));
  EXPECT_THAT(seen["parts"], testing::IsSupersetOf({"Launching", "Computing", "Stalled", "load"}));
}

TEST_P(Browser, KeepsItsPlaceInANarrowWindowAndByKeyboard) {
  report(program({"accumulate:4096:16*3", "cycle:32:16"}));
  const json seen = visited("navigate", "800,700", "#kernel=cycle&at=line-1-8");
  ASSERT_THAT(seen["errors"], IsEmpty()) << seen["errors"];
  EXPECT_EQ(seen["opened"],
            json({{"kernel", "cycle"}, {"focus", "line-1-8"}, {"advice", "cycle"}}));
  EXPECT_EQ(seen["chosen"]["hash"], "#kernel=accumulate");
  EXPECT_EQ(seen["chosen"]["advice"], "accumulate");
  EXPECT_EQ(seen["chosen"]["newEntries"], 1);
  EXPECT_NEAR(seen["chosen"]["jump"].get<double>(), 0, 1);
  EXPECT_EQ(seen["back"], "cycle");
  EXPECT_THAT(seen["tipByKeyboard"], Contains("accumulate"));
  EXPECT_THAT(seen["zoomNames"], Contains("Zoom in"));
  EXPECT_EQ(seen["hiddenLinks"], 0);
  EXPECT_THAT(seen["cutOff"], IsEmpty());
}

TEST_F(Views, WhatIfAgreesWithRunningOnThoseCaches) {
  // Only one unit's part of the second launch is run again.
  for (const auto& [launch, tolerance] :
       {std::pair("refetch:512:16", 0.0), {"cycle:65536:16", 0.1}}) {
    const Words command = program({launch});
    report(command);
    const json kernel = pageData()["kernels"][0];
    EXPECT_EQ(kernel["isWhatIfExact"], tolerance == 0);
    EXPECT_GE(kernel["whatIf"].size(), 5U);
    for (const json& point : kernel["whatIf"]) {
      SCOPED_TRACE(point.dump());
      ASSERT_EQ(mppasim(Words{"run", "--json", "other.json", "--set",
                              "page_size=" + point["pageSize"].dump(), "--set",
                              "pages_per_pe=" + point["pagesPerPe"].dump()} +
                        command)
                    .status,
                0);
      const json real = parsed("other.json")["launches"][0];
      EXPECT_NEAR(point["faults"].get<double>() / real["page_faults"].get<double>(), 1, tolerance);
      EXPECT_NEAR(point["time"].get<double>() / real["simulated_ns"].get<double>(), 1, tolerance);
    }
  }
}

TEST_F(Views, ThePageMergesSlicesAndSamplesFaultsButKeepsTotals) {
  report(program({"accumulate:1:1*7000", "cycle:1024:16", "cycle:1024:1"}));
  const json data = pageData();
  const json& slices = data["timeline"]["rows"][0]["slices"];
  unsigned commands = 0;
  for (const json& slice : slices)
    commands += slice[3].get<unsigned>();
  EXPECT_EQ(commands, 7004U);
  EXPECT_LT(slices.size(), 7000U);

  const json& in = data["kernels"][data["kernels"][0]["name"] == "cycle" ? 0 : 1]["buffers"][0];
  EXPECT_EQ(in["faults"][0].get<int>() + in["faults"][1].get<int>(), 2 * 1024 * 36);
  EXPECT_THAT(in["sample"].size(), testing::AllOf(testing::Gt(14'000U), testing::Lt(17'000U)));
}

TEST_F(Views, PerfettoHasEveryCommandTransferAndUnit) {
  const Words once = program({"accumulate:4096:16", "cycle:32:16"});
  report(Words{"--", "sh", "-c", R"("$@" && "$@")", "sh"} + Words(once.begin() + 1, once.end()));
  std::map<int, std::string> rowNames;
  std::map<std::string, Words> slices;
  std::map<std::string, double> ends;
  std::vector<json> launches;
  Words arrows;
  const json events = parsed("events.json")["traceEvents"];
  for (const json& event : events) {
    if (event["name"] == "thread_name")
      rowNames[event["tid"]] = event["args"]["name"];
    if (event.contains("id"))
      arrows.push_back(event["ph"]);
    if (event["ph"] != "X")
      continue;
    const std::string& row = rowNames.at(event["tid"]);
    slices[row].push_back(event["name"]);
    EXPECT_GE(event["ts"].get<double>() + 1e-6, ends[row]) << event;
    ends[row] = event["ts"].get<double>() + event["dur"].get<double>();
    if (event["args"].contains("page_faults"))
      launches.push_back(event);
  }

  const Words commands{"write_buffer", "accumulate", "cycle", "read_buffer"};
  EXPECT_EQ(rowNames.size(), 1U + 2 + 16 + 1);
  EXPECT_THAT(slices["Waiting for the DDR"], ElementsAre("accumulate", "accumulate"));
  EXPECT_EQ(slices["Queue 1"], commands + commands);
  EXPECT_THAT(slices["Device to host"], ElementsAre("read_buffer", "read_buffer"));
  EXPECT_THAT(slices["Unit 1"], ElementsAre("accumulate", "cycle", "accumulate", "cycle"));
  EXPECT_THAT(slices["Unit 15"], ElementsAre("accumulate", "accumulate"));
  EXPECT_THAT(arrows, ElementsAre("s", "f", "s", "f"));

  const json summary = parsed("run.json")["launches"];
  ASSERT_EQ(launches.size(), summary.size());
  for (std::size_t i = 0; i < launches.size(); ++i) {
    EXPECT_EQ(std::llround(launches[i]["dur"].get<double>() * 1000), summary[i]["simulated_ns"]);
    EXPECT_EQ(launches[i]["args"]["page_faults"], summary[i]["page_faults"]);
  }
}

TEST_F(Views, ARunWithoutCommandsAndAFullDisk) {
  report({"true"});
  EXPECT_THAT(pageData()["kernels"], IsEmpty());
  for (const char* option : {"--html", "--perfetto"}) {
    EXPECT_THAT(mppasim({"report", "run.trace", option, "/dev/full"}).err,
                testing::HasSubstr("can't write /dev/full: No space left"));
    EXPECT_THAT(mppasim({"report", "run.trace", option, "run.trace"}).err,
                testing::HasSubstr("is given for two different files"));
  }
}

} // namespace
} // namespace mppasim::test
