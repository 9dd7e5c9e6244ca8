#include "device_sim/config/device_file.h"
#include "device_sim/trace/file/trace_format.h"
#include "tests/tools/trace/fixture.h"

#include <csignal>

namespace mppasim::tools {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// One work-item goes three times round `pages` pages.
Words rounds(unsigned pages) {
  return {"buffer in 65536", "buffer out 65536", "run rounds 1 1 in out " + std::to_string(pages)};
}

Words medley() {
  return {"buffer in 65536", "buffer out 131072", "buffer bins 8",
          "run medley 320x2 16x1 in out bins 65536"};
}

TEST_F(Trace, CountsAndExplainsEachLinesFaults) {
  ASSERT_EQ(record(program(rounds(12) + Words{"run fenced 16 16 out 5"})).status, 0);
  const json kernels = report()["kernels"];
  const auto lineOf = [&](const std::string& comment) {
    for (const json& kernel : kernels)
      for (const json& line : kernel["lines"])
        if (line["line"] == lineMarked(counted, comment))
          return line;
    return json();
  };

  // With FIFO, each of 12 pages is gone before its next turn.
  json line = lineOf("round");
  EXPECT_EQ(line["text"], "    sum += in[step % pages * PAGE + step]; // round");
  EXPECT_EQ(line["buffers"][0]["name"], "in");
  EXPECT_EQ(line["first_touch_faults"], 12);
  EXPECT_EQ(line["capacity_faults"], 24);
  EXPECT_EQ(line["near_distance"], 24 * 12);
  EXPECT_EQ(line["sequential_faults"], 11);
  EXPECT_EQ(line["bytes_used"], 36 * 4);
  EXPECT_EQ(line["used_per_fetched"], 4.0 / 8192);
  EXPECT_EQ(line["stall_cycles"], 36 * (400 + 1100 + 2048));
  EXPECT_EQ(lineOf("result")["write_backs"], 1);

  line = lineOf("fenced");
  EXPECT_EQ(line["first_touch_faults"], 16);
  EXPECT_EQ(line["barrier_faults"], 4 * 16);
  EXPECT_EQ(line["write_backs"], 5 * 16);
  EXPECT_EQ(line["shared_faults"], 5 * 15);

  // The eleventh fault is the first to evict, and the result's page takes the place of page 2.
  EXPECT_EQ(
      select("SELECT printf('%s %d %d %s', name, page, kind, ifnull(evicted_page, '-')) "
             "FROM (SELECT *, row_number() OVER (ORDER BY time_ns) AS number FROM fault) "
             "JOIN buffer ON buffer.id = buffer WHERE number IN (10, 11, 13, 37) ORDER BY number"),
      "in 9 0 -\nin 10 0 0\nin 0 1 2\nout 0 0 2");
  EXPECT_EQ(select("SELECT count(*) FROM fault JOIN launch ON launch.id = launch "
                   "WHERE time_ns BETWEEN start_ns AND end_ns AND item_x = pe"),
            "117");

  const std::string text = mppasim({"report", "t.db"}).out;
  EXPECT_THAT(text, ContainsRegex("fenced +1 .* 80 +16 +0 +64 .*\n  rounds +1 .* 37 +13 +24 +0 "));
  EXPECT_THAT(text, HasSubstr("| sum += in[step % pages * PAGE + step]; // round\n"));
  EXPECT_THAT(text, Not(HasSubstr("budget")));
}

TEST_F(Trace, CountsEveryAccessOfALongWalk) {
  ASSERT_EQ(
      record(program({"buffer in 32768", "buffer out 32768", "run own_page 16 16 in out"})).status,
      0);
  const json line = report()["kernels"][0]["lines"][0];
  EXPECT_EQ(line["line"], lineMarked(counted, "own page"));
  EXPECT_EQ(line["first_touch_faults"], 2 * 16);
  EXPECT_EQ(line["bytes_used"], 2 * 16 * 1000 * 4);
}

TEST_F(Trace, TheReportsJsonHoldsTheRuns) {
  ASSERT_EQ(record(program(medley() + Words{"write in", "run stray 1 1 bins", "checksum out"}),
                   {"--json", "run.json", "--set", "pages_per_pe=3"})
                .status,
            0);
  const json run = written("run.json");
  ASSERT_EQ(run["findings"].size(), 1);
  for (const json& change : json::diff(run, report()))
    EXPECT_EQ(change["op"], "add") << change;
  expectExactTotals();
  EXPECT_EQ(std::ranges::distance(fs::directory_iterator(folder.path())), 3);

  ASSERT_EQ(mppasim(Words{"run", "--json", "plain.json", "--set", "pages_per_pe=3", "--"} +
                    program(medley()))
                .status,
            0);
  EXPECT_EQ(written("plain.json")["launches"][0], run["launches"][0]);
}

TEST_F(Trace, IsTheSameOnEveryEngineAndThreadCount) {
  const auto contents = [&](const Words& options) {
    const Words steps = medley() + Words{"run medley 128x4 32x2 in out bins 65536"};
    const Outcome outcome = record(
        program(steps), options + Words{"--device", "mppa256-wide", "--fault-budget", "900"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    expectExactTotals();
    return report()["kernels"].dump(1) +
           select("SELECT json_array(unit, pe, page_faults, stall_cycles) FROM launch_pe") +
           select("SELECT json_array(time_ns, unit, pe, item_x, item_y, line, kind, buffer, page, "
                  "evicted_buffer, evicted_page) FROM fault");
  };
  const std::string reference = contents({"--engine", "fibers", "--threads", "1"});
  EXPECT_EQ(contents({"--engine", "lockstep", "--threads", "3"}), reference);

  EXPECT_EQ(select("SELECT count(*) || ' ' || count(DISTINCT unit) FROM fault"), "900 16");
  EXPECT_THAT(mppasim({"report", "t.db"}).out,
              ContainsRegex("holds 900 of [0-9]+ faults individually .the budget is 900"));
}

TEST_F(Trace, LaunchesWithTheSameFaultsShareTheirRows) {
  record(program(rounds(12) + Words{"run rounds 1 1 in out 10", "run rounds 1 1 in out 12"}));
  EXPECT_EQ(select("SELECT count(*) FROM fault JOIN launch ON launch.id = launch "
                   "WHERE time_ns BETWEEN start_ns AND end_ns GROUP BY launch"),
            "37\n11\n37");
  EXPECT_EQ(select("SELECT count(*) FROM kept_fault"), "48");
}

TEST_F(Trace, HoldsCommandsAndWhatTheyWaitedFor) {
  ASSERT_EQ(record(program(rounds(1) + Words{"write in", "queue out-of-order", "write out",
                                             "after run fenced 16 16 out 1"}))
                .status,
            0);
  EXPECT_EQ(select("SELECT printf('%d %s %d %s %d', in_order, type, command.id - follows, route, "
                   "command.id - waits_for) FROM command JOIN queue ON queue.id = queue "
                   "LEFT JOIN transfer ON transfer.command = command.id "
                   "LEFT JOIN dependency ON dependency.command = command.id ORDER BY command.id"),
            // The first launch fetches the data of its two buffers.
            "1 ndrange_kernel 0 to_board 0\n1 ndrange_kernel 0 to_board 0\n"
            "1 write_buffer 1 to_board 0\n"
            "0 write_buffer 0 to_board 0\n0 ndrange_kernel 0  1");
  EXPECT_EQ(select("SELECT count(*) FROM launch_unit JOIN launch ON launch.id = launch WHERE "
                   "(launch_unit.start_ns, launch_unit.end_ns) = (launch.start_ns, launch.end_ns)"),
            "2");
}

TEST_F(Trace, ShowsTheTextOfAwkwardSourcesAndOfBinaries) {
  test::writeFile(folder / "odd.cl", "\xef\xbb\xbf// One\r\n#line 7 \"it's.cl\"\r\n"
                                     "kernel void k(global uint* p) {\r\n"
                                     "\tp[0] = 1; // \"');--\x1b[2J\xff\r\n}\r\n");
  ASSERT_EQ(record(program({"binary", "buffer p 1", "run k 1 1 p"}, "odd.cl")).status, 0);
  const json line = report()["kernels"][0]["lines"][0];
  EXPECT_EQ(line["file"], "it's.cl");
  EXPECT_EQ(line["line"], 8);
  EXPECT_EQ(line["text"], "\tp[0] = 1; // \"');--\x1b[2J\ufffd");
  EXPECT_THAT(mppasim({"report", "t.db"}).out, HasSubstr("| p[0] = 1; // \"');--?[2J"));
}

TEST_F(Trace, FollowsChildProcessesAndOutlivesTheirDeaths) {
  const Outcome outcome =
      record(Words{"sh", "-c", R"(cd /; "$@" & "$@" die; wait; exec "$@" die)", "sh"} +
             program(rounds(2) + Words{"repeat 40 run fenced 16 16 out i"}));
  EXPECT_EQ(outcome.status, -SIGKILL);
  const json result = report();
  EXPECT_EQ(result["launches"].size(), 3 * 41);
  EXPECT_EQ(result["kernels"].size(), 2);
  EXPECT_EQ(result["trace"]["processes"], 3);
  EXPECT_THAT(result["trace"]["caveats"][0].get<std::string>(), HasSubstr("signal 9"));
  expectExactTotals();
}

TEST_F(Trace, OutlivesTheLauncher) {
  test::Process launcher(
      {Words{MPPASIM_COMMAND, "trace", "-o", "t.db", "--"} + program(rounds(2) + Words{"hang"}),
       {"TMPDIR=" + folder.path().string()},
       folder.path()});
  launcher.awaitOutput("\n");
  launcher.signal(SIGKILL);
  kill(std::stoi(launcher.wait().out.substr(std::size("hanging"))), SIGKILL);
  EXPECT_EQ(report()["launches"][0]["page_faults"], 3);
  EXPECT_THAT(mppasim({"report", "t.db"}).out, HasSubstr("end was not recorded"));
}

TEST_F(Trace, LongRunsShareAndThenPoolTheirDetails) {
  trace::startTrace(folder / "t.db", config::presetDevice("mppa256"), "", {0, 100});
  const Words steps =
      rounds(2) + Words{"repeat 50 run fenced 16 16 out 1", "repeat 20 run fenced 16 16 out i"};
  const Outcome outcome = test::runProcess(
      {program(steps), {"OCL_ICD_VENDORS=" MPPASIM_ICD, "MPPASIM_TRACE=t.db"}, folder.path()});
  ASSERT_EQ(outcome.err, "");
  EXPECT_FALSE(fs::exists(folder / "t.db-wal"));
  // 100 rows hold `rounds` and four profiles of `fenced`.
  EXPECT_EQ(select("SELECT count(*) || ' ' || sum(pooled) FROM profile"), "6 1");
  EXPECT_EQ(select("SELECT max(launches) FROM profile_use"), "51");
  expectExactTotals();
  EXPECT_THAT(mppasim({"report", "t.db"}).out, HasSubstr("PEs of 16 launches are summed"));
}

TEST_F(Trace, AFullDiskIsAnErrorButTheProgramRunsOn) {
  const auto withRoomFor = [&](const std::string& blocks) {
    const Words steps = rounds(2) + Words{"repeat 200 run fenced 16 16 out i", "checksum out"};
    return test::runProcess({Words{"sh", "-c", R"(ulimit -f "$0"; exec "$@")", blocks,
                                   MPPASIM_COMMAND, "trace", "-o", "t.db", "--"} +
                                 program(steps),
                             {},
                             folder.path()});
  };
  Outcome outcome = withRoomFor("800");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_NE(outcome.out, "");
  EXPECT_THAT(outcome.err, ContainsRegex("can't write the trace '.*t.db': File too large"));
  EXPECT_THAT(outcome.err, ContainsRegex("'t.db' is incomplete: it lacks [0-9]+ of 201 launches"));
  EXPECT_THAT(mppasim({"report", "t.db"}).out, HasSubstr("The trace is incomplete"));
  EXPECT_EQ(mppasim({"diff", "t.db", "t.db"}).status, 2);
  expectExactTotals();

  outcome = withRoomFor("16");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out + outcome.err, "mppasim: can't write the trace 't.db': File too large\n");
  EXPECT_FALSE(fs::exists(folder / "t.db"));
}

TEST_F(Trace, RefusesWhatIsNoWholeTrace) {
  ASSERT_EQ(record({"true"}).status, 0);
  EXPECT_THAT(mppasim({"report", "t.db"}).out, HasSubstr("No kernel ran"));
  const std::string whole = test::readFile(folder / "t.db");
  const auto changed = [&](std::size_t offset, std::size_t size, char byte) {
    return std::string(whole).replace(offset, size, size, byte);
  };
  const std::pair<std::string, const char*> cases[] = {
      {"", "is empty"},
      {"kernel void k() {}\n", "is not a trace"},
      {changed(68, 4, 0), "is an SQLite database, but not a trace"},
      {changed(63, 1, 2), "is a trace in format 2, and this mppasim reads up to format 1"},
      {whole.substr(0, 40), "is cut off"},
      {whole.substr(0, whole.size() - 1), "is cut off"},
      {changed(2048, whole.size() - 2048, 'x'), "it is damaged"},
  };
  for (const auto& [bytes, message] : cases) {
    test::writeFile(folder / "bad.db", bytes);
    for (const Words& words : {Words{"report", "bad.db"}, Words{"diff", "t.db", "bad.db"}}) {
      const Outcome outcome = mppasim(words);
      EXPECT_EQ(outcome.status, 2);
      EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("'bad.db'"), HasSubstr(message)));
    }
    EXPECT_EQ(test::readFile(folder / "bad.db"), bytes);
  }
  EXPECT_THAT(mppasim({"report", "none.db"}).err, HasSubstr("No such file"));
  for (const Words& twice : {Words{"report", "t.db", "--json", "./t.db"},
                             {"report", "t.db", "--html", "new", "--perfetto", "./new"},
                             {"trace", "-o", "new", "--json", "new", "--", "true"},
                             {"check", "--sarif", "new", "--json", "new", "--", "true"}})
    EXPECT_THAT(mppasim(twice).err, HasSubstr("is given for two different files"));

  test::writeFile(folder / "notes", "precious");
  for (const auto& [file, message] :
       {std::pair("notes", "is not a trace, so it is not overwritten"),
        {".", "Is a directory"},
        {"no/t.db", "No such file"}}) {
    const Outcome outcome = record({"echo", "ran"}, {}, file);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(test::readFile(folder / "notes"), "precious");
}

TEST_F(Trace, FormatOneKeepsOpening) {
  fs::copy(TEST_DATA "/format1.db", folder / "t.db");
  const json result = report();
  EXPECT_EQ(result["launches"][0]["page_faults"], 37);
  EXPECT_EQ(result["kernels"][0]["lines"][0]["capacity_faults"], 24);
  EXPECT_EQ(result["advice"][0]["kind"], "working-set");
}

TEST_F(Trace, DiffWarnsOfAnotherVersionOfTheModel) {
  fs::copy(TEST_DATA "/format1.db", folder / "old.db");
  record(program(rounds(10)), {}, "new.db");
  EXPECT_THAT(mppasim({"diff", "old.db", "new.db"}).out,
              HasSubstr("A is from version 1 of the model"));
  EXPECT_THAT(mppasim({"diff", "new.db", "new.db"}).out, testing::Not(HasSubstr("version")));
}

TEST_F(Trace, DiffMatchesMovedLinesAndGates) {
  test::writeFile(folder / "moved.cl", "\n\n\n" + test::readFile(counted));
  record(program(rounds(10)), {}, "fast.db");
  record(program(rounds(12), "moved.cl"), {}, "slow.db");
  record(program({"die"}), {}, "dead.db");

  Outcome outcome = mppasim({"diff", "fast.db", "slow.db"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("not validated"));
  EXPECT_THAT(outcome.out, ContainsRegex("rounds .* \\+[0-9.]+% +11 +37 +1 +1\n"));
  EXPECT_THAT(outcome.out,
              ContainsRegex(" 10 +36  .*:" + std::to_string(lineMarked(counted, "round") + 3) +
                            " \\| sum"));

  const double growth = 100 * (report("slow.db")["launches"][0]["simulated_ns"].get<double>() /
                                   report("fast.db")["launches"][0]["simulated_ns"].get<double>() -
                               1);
  const auto gate = [&](const char* a, const char* b, double limit) {
    return mppasim({"diff", a, b, "--fail-above", std::to_string(limit)});
  };
  outcome = gate("fast.db", "slow.db", growth - 0.01);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("kernel 'rounds' is"));
  EXPECT_EQ(gate("fast.db", "slow.db", growth + 0.01).status, 0);
  EXPECT_EQ(gate("slow.db", "fast.db", 0).status, 0);
  EXPECT_EQ(gate("slow.db", "slow.db", 0).status, 0);
  EXPECT_EQ(gate("slow.db", "slow.db", -1).status, 2);
  EXPECT_THAT(gate("slow.db", "dead.db", 5).err, HasSubstr("can't be judged"));

  record(program(rounds(10) + Words{"buffer more 1000000", "write more"}), {}, "copying.db");
  EXPECT_THAT(gate("fast.db", "copying.db", 5).err, HasSubstr("the run from start to end is"));
}

} // namespace
} // namespace mppasim::tools
