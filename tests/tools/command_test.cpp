#include "device_sim/config/device_file.h"
#include "tests/support/process.h"
#include "tools/mppasim/launch/summary.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <csignal>

namespace mppasim::tools {
namespace {

using test::Outcome;
using testing::ContainsRegex;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class Command : public testing::Test {
protected:
  [[nodiscard]] test::Invocation invocation(Words words, Words variables = {}) const {
    words.insert(words.begin(), MPPASIM_COMMAND);
    variables.push_back("TMPDIR=" + temporary.path().string());
    return {words, variables, folder.path()};
  }
  [[nodiscard]] Outcome mppasim(const Words& words, const Words& variables = {}) const {
    return test::runProcess(invocation(words, variables));
  }
  [[nodiscard]] nlohmann::json written() const {
    return nlohmann::json::parse(test::readFile(folder / "run.json"));
  }
  void TearDown() override { EXPECT_TRUE(std::filesystem::is_empty(temporary.path())); }

  test::ScratchFolder folder;
  test::ScratchFolder temporary;
};

TEST_F(Command, PassesWordsStreamsAndStatusThrough) {
  test::Invocation run =
      invocation({"run", "--", "sh", "-c", R"(cat; printf '<%s>' "$@"; echo oops >&2; exit 7)",
                  "sh", "a  b", "", "--json", "--", "[1,2]", "++", "$HOME"});
  run.input = "input";
  const Outcome outcome = test::runProcess(run);
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.out, "input<a  b><><--json><--><[1,2]><++><$HOME>");
  EXPECT_EQ(outcome.err, "oops\nmppasim: no kernel ran\n");
}

TEST_F(Command, TheSeparatorIsOptional) {
  EXPECT_EQ(mppasim({"run", "--threads", "1", "echo", "run", "--threads", "--", "x"}).out,
            "run --threads -- x\n");
}

TEST_F(Command, RefusesBadUseBeforeRunningAnything) {
  test::writeFile(folder / "bad.toml", "\npage_sise = 64\n");
  const std::pair<Words, const char*> cases[] = {
      {{"--device", "bad.toml"}, "bad.toml:2: unknown key 'page_sise'; did you mean 'page_size'?"},
      {{"--device", "nowhere"}, "the presets are mppa256, mppa256-wide"},
      {{"--set", "pages_per_pe=0"}, "--set: pages_per_pe must be"},
      {{"--engine", "fast"}, "--engine must be auto, fibers or lockstep, not 'fast'"},
      {{"--threads", "0"}, "--threads must be"},
      {{"--json", "no/such.json"}, "--json: can't write 'no/such.json': No such file"},
      {{"--jason", "x"}, "unknown option '--jason'"},
      {{"--json"}, "--json"},
  };
  for (auto [words, message] : cases) {
    words.insert(words.begin(), "run");
    words.insert(words.end(), {"--", "echo", "ran"});
    const Outcome outcome = mppasim(words);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_THAT(mppasim({"run", "--"}).err, HasSubstr("no command"));
  EXPECT_EQ(mppasim({}).status, 2);
}

TEST_F(Command, ACommandThatCannotStartLeavesOlderResults) {
  test::writeFile(folder / "run.json", "older");
  const Outcome missing = mppasim({"run", "--json", "run.json", "--", "./missing"});
  EXPECT_EQ(missing.status, 127);
  EXPECT_EQ(missing.err, "mppasim: can't run './missing': No such file or directory\n");
  EXPECT_EQ(mppasim({"run", "--", "./run.json"}).status, 126);
  EXPECT_EQ(test::readFile(folder / "run.json"), "older");
}

TEST_F(Command, PassesSignalsOnAndDiesOfThem) {
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    test::Process process(invocation({"run", "--", "sh", "-c", "echo ready; exec sleep 500"}));
    process.awaitOutput("ready");
    process.signal(signal);
    const Outcome outcome = process.wait();
    EXPECT_EQ(outcome.status, -signal);
    EXPECT_THAT(outcome.err, HasSubstr("'sh' was ended by signal " + std::to_string(signal)));
  }
}

TEST_F(Command, ACommandMayHandleASignal) {
  test::Process process(invocation(
      {"run", "--", "sh", "-c", "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done"}));
  process.awaitOutput("ready");
  process.signal(SIGTERM);
  EXPECT_EQ(process.wait().status, 9);
}

TEST_F(Command, OptionsReachTheCommandAsVariables) {
  const Outcome outcome = mppasim({"run", "--engine=fibers", "--threads", "3", "--timeout", "2s",
                                   "--jit-cpu", "haswell", "--log-errors", "--", "env"},
                                  {"MPPASIM_THREADS=5"});
  for (const char* variable :
       {"ENGINE=fibers\n", "THREADS=3\n", "TIMEOUT=2s\n", "JIT_CPU=haswell\n", "LOG_ERRORS=1\n"})
    EXPECT_THAT(outcome.out, HasSubstr(std::string("MPPASIM_") + variable));
}

TEST_F(Command, JsonHasTheEffectiveDevice) {
  test::writeFile(folder / "my chip.toml", "compute_units = 4");
  const Outcome outcome = mppasim({"run", "--device", "my chip.toml", "--set", "page_size=1K",
                                   "--set", "costs.alu=2", "--json", "run.json", "--", "true"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const nlohmann::json device = written().at("device");
  EXPECT_EQ(device.at("name").get<std::string>(), "my chip");
  EXPECT_EQ(device.at("compute_units").get<int>(), 4);
  EXPECT_EQ(device.at("page_size").get<int>(), 1024);
  EXPECT_EQ(device.at("costs").at("alu").get<int>(), 2);
}

TEST_F(Command, JsonCanFollowTheCommandsOutput) {
  EXPECT_THAT(mppasim({"run", "--json", "/dev/stdout", "--", "echo", "first"}).out,
              testing::StartsWith("first\n{\"format\":1,"));
}

TEST_F(Command, JsonThatIsLostFailsTheRun) {
  const Outcome outcome = mppasim({"run", "--json", "/dev/full", "--", "true"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("mppasim: can't write /dev/full"));
}

TEST_F(Command, ListsAndPrintsDevices) {
  EXPECT_THAT(mppasim({"devices"}).out, ContainsRegex("^mppa256 +Kalray.*\nmppa256-wide +"));
  const Outcome shown = mppasim({"devices", "mppa256", "--set", "boards=2"});
  EXPECT_THAT(shown.out, ContainsRegex("page_size = \"8 KiB\" +# published"));
  EXPECT_THAT(shown.out, ContainsRegex("fault_trap = 400 +# assumed"));
  EXPECT_THAT(shown.out, ContainsRegex("boards = 2 +# set by --set"));
  test::writeFile(folder / "copy.toml", shown.out);
  EXPECT_EQ(mppasim({"devices", "copy.toml"}).out, shown.out);
  EXPECT_EQ(mppasim({"devices", "--set", "stack_size=1"}).status, 2);
  EXPECT_THAT(mppasim({"--version"}).out, ContainsRegex("^mppasim [0-9]+\\.[0-9]+"));
}

// The program's two groups of 16 store 4 bytes an item. With pages of 64 bytes or more, each of
// the 32 PEs faults once and writes one page back.
using CommandWithKernels = Command;

TEST_F(CommandWithKernels, IsTheOnlyPlatformAndCountsLaunches) {
  const Outcome outcome =
      mppasim({"run", "--json", "run.json", "--", LAUNCHING_PROGRAM, "platforms", "fill", "fill"},
              {"OCL_ICD_VENDORS=/etc/OpenCL/vendors"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "1 platform\n");
  EXPECT_THAT(outcome.err,
              ContainsRegex("fill +2 +[0-9.]+ .s +64 +1.00 MiB +2 +[0-9]+% +lockstep"));
  EXPECT_EQ(written().at("launches").at(1).at("write_backs").get<int>(), 32);
}

TEST_F(CommandWithKernels, TellsOfSpills) {
  const Outcome outcome = mppasim(
      {"run", "--set", "registers.count=1", "--json", "run.json", "--", LAUNCHING_PROGRAM, "fill"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err,
              ContainsRegex("fill spills to the stack: it needs . registers, and a PE has 1"));
  const nlohmann::json launch = written().at("launches").at(0);
  EXPECT_EQ(launch.at("spilled_registers").get<int>(),
            launch.at("registers_needed").get<int>() - 1);
}

TEST_F(CommandWithKernels, CollectsFromProcessesThatMoveAndCrash) {
  test::writeFile(folder / "chip.toml", "page_size = 64");
  const Outcome outcome =
      mppasim({"run", "--device", "chip.toml", "--json", "run.json", "--", "sh", "-c",
               R"(cd /; "$0" fill; "$0" stray; exec "$0" stray fill die)", LAUNCHING_PROGRAM});
  EXPECT_EQ(outcome.status, -SIGKILL);
  EXPECT_THAT(outcome.err, HasSubstr("4 launches on chip"));
  EXPECT_THAT(outcome.err, HasSubstr("1 finding: 1 out-of-bounds"));
  const nlohmann::json json = written();
  EXPECT_EQ(json.at("launches").at(3).at("bytes_in").get<int>(), 32 * 64);
  EXPECT_EQ(json.at("findings").at(0).at("line").get<int>(), 2);
}

TEST_F(CommandWithKernels, JsonNeedsNoLauncher) {
  const Outcome outcome =
      test::runProcess({{LAUNCHING_PROGRAM, "chdir", "fill"},
                        {"OCL_ICD_VENDORS=" MPPASIM_ICD, "MPPASIM_JSON=run.json"},
                        folder.path()});
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(written().at("launches").at(0).at("page_faults").get<int>(), 32);
}

TEST(Summary, AddsUpEachKernelsLaunches) {
  results::Journal journal = results::Journal::create();
  results::LaunchRecord launch{.kernel = "transpose",
                               .counters = {.pageFaults = 1000, .bytesIn = 1024, .bytesOut = 512},
                               .unitsUsed = 16,
                               .timing = {{500, 1'000'500}, 750'000},
                               .peCycles = 50'000'000};
  journal.append(launch);
  launch.unitsUsed = 2;
  launch.timing.stalled = 250'000;
  journal.append(launch);
  journal.append(results::LaunchRecord{.kernel = "lock",
                                       .engine = config::Engine::Fibers,
                                       .fallbackReason = "it spins",
                                       .unitsUsed = 1,
                                       .timing = {{0, 20'000}, 0}});
  journal.append(results::Finding{results::FindingKind::Timeout, "lock"});
  journal.append(model::Activity{.ddrBytes = 1'000'000,
                                 .hostLinkBytes = 2'000'000,
                                 .migratedBytes = 2048,
                                 .elapsed = 2'500'000});

  EXPECT_EQ(summarise(config::presetDevice("mppa256"), results::JournalReader(journal)),
            R"(mppasim: 3 launches on mppa256
  kernel     launches  simulated time  page faults  bytes moved  units  stalled  engine
  transpose         2         2.00 ms         2000     3.00 KiB   2-16      50%  lockstep
  lock              1         20.0 us            0          0 B      1       0%  fibers
  (all)             3         2.02 ms         2000     3.00 KiB   1-16      50%  both
mppasim: lock ran on fibers: it spins
mppasim: 2.50 ms in all, and about 16.8 mJ on 1 board: static 12.0 mJ, compute 4.20 mJ, memory 481 uJ, host link 160 uJ
mppasim: migration between boards put 2.00 KiB on the host links
mppasim: Times on mppa256 are estimates, not validated against hardware.
mppasim: 1 finding: 1 timeout
)");
}

} // namespace
} // namespace mppasim::tools
