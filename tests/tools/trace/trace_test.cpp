#include "device_sim/config/device_file.h"
#include "device_sim/trace/file/trace_file.h"
#include "device_sim/trace/file/trace_format.h"
#include "tests/support/process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <csignal>

namespace mppasim::tools {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using test::Outcome;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

constexpr const char* counted = TEST_DATA "/counted.cl";
constexpr const char* advised = TEST_DATA "/advised.cl";

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// The number of the line that ends in this comment.
unsigned lineMarked(const char* file, const std::string& comment) {
  const std::string text = test::readFile(file);
  return 1 + std::ranges::count(text.substr(0, text.find("// " + comment + '\n')), '\n');
}

Words program(const Words& steps, const std::string& file = counted) {
  return Words{SCRIPTED_PROGRAM, file} + steps;
}

/// One work-item goes three times round `pages` pages.
Words rounds(unsigned pages) {
  return {"buffer in 65536", "buffer out 65536", "run rounds 1 1 in out " + std::to_string(pages)};
}

Words medley() {
  return {"buffer in 65536", "buffer out 131072", "buffer bins 8",
          "run medley 320x2 16x1 in out bins 65536"};
}

class Trace : public testing::Test {
protected:
  [[nodiscard]] Outcome mppasim(const Words& words) const {
    return test::runProcess({Words{MPPASIM_COMMAND} + words, {}, folder.path()});
  }
  Outcome record(const Words& command, const Words& options = {},
                 const std::string& file = "t.db") const {
    return mppasim(Words{"trace", "-o", file} + options + Words{"--"} + command);
  }
  [[nodiscard]] json written(const char* name) const {
    return json::parse(test::readFile(folder / name));
  }
  [[nodiscard]] json report(const std::string& file = "t.db") const {
    const Outcome outcome = mppasim({"report", file, "--json", "report.json"});
    const bool hasLost = outcome.err.find("The trace is incomplete") != std::string::npos;
    EXPECT_EQ(outcome.status, hasLost ? 2 : 0) << outcome.err;
    return written("report.json");
  }
  /// A line for each row. The statement must give one column.
  [[nodiscard]] std::string select(const std::string& sql, const char* file = "t.db") const {
    const trace::Database database(folder / file, trace::Database::Mode::Read);
    trace::Query rows(database, sql.c_str());
    std::string text;
    for (std::string row; rows.next(row);)
      text += (text.empty() ? "" : "\n") + row;
    return text;
  }
  /// The lines, buffers and PEs of each kernel must add up to what its launches counted.
  void expectExactTotals() const {
    const trace::TraceFile file(folder / "t.db");
    for (const trace::Kernel& kernel : file.kernels()) {
      trace::PeCost pes;
      for (const trace::PeTotal& pe : file.pes(kernel))
        pes += pe.cost;
      const model::Counters& counters = kernel.counters;
      const trace::LineCost& lines = kernel.cost;
      EXPECT_EQ(pes, (trace::PeCost{counters.pageFaults, counters.writeBacks, counters.prefetches,
                                    lines.stallCycles}));
      EXPECT_EQ(lines.faults(), counters.pageFaults);
      EXPECT_EQ(lines.writeBacks, counters.writeBacks);
      EXPECT_EQ(lines.prefetches, counters.prefetches);
      EXPECT_EQ(lines.globalAtomics, counters.globalAtomics);
      EXPECT_EQ(lines.bytesFetched + lines.bytesCopied + 4 * lines.globalAtomics, counters.bytesIn);
    }
  }

  test::ScratchFolder folder;
};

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
  // 100 rows hold `rounds` and five profiles of `fenced`.
  EXPECT_EQ(select("SELECT count(*) || ' ' || sum(pooled) FROM profile"), "7 1");
  EXPECT_EQ(select("SELECT max(launches) FROM profile_use"), "51");
  expectExactTotals();
  EXPECT_THAT(mppasim({"report", "t.db"}).out, HasSubstr("PEs of 15 launches are summed"));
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

/// The advice of one kind for a kernel, or null.
json adviceFor(const json& report, const std::string& kernel, const std::string& kind) {
  for (const json& piece : report["advice"])
    if (piece["kernel"] == kernel && piece["kind"] == kind)
      return piece;
  return {};
}

TEST_F(Trace, EachCureEndsItsAdviceAndSavesTime) {
  struct Case {
    std::string kind;
    std::string drawing;
    std::string cured;
  };
  const Case cases[] = {
      {"shared-fetch", "sharedFetch 256 16 in out", "sharedFetchCured 256 16 in out"},
      {"working-set", "workingSet 16 16 in out 12", "workingSetCured 16 16 in out 12"},
      {"stride", "stride 1 1 in out 32", "strideCured 1 1 in out 32"},
      {"prefetch", "stream 1 1 in out 32", "streamCured 1 1 in out 32"},
      {"unused-prefetch", "streamTooEager 1 1 in out 32", "streamCured 1 1 in out 32"},
      {"shared-write", "sharedWrite 256 16 out", "sharedWriteCured 256 16 out"},
      {"global-fence", "fence 16 16 in out", "fenceCured 16 16 in out"},
      {"global-atomics", "count 256 16 out 100", "countCured 256 16 out 100"},
      {"idle-units", "columns 32x16 16x1 out", "columnsCured 256x2 16x1 out"},
      {"small-groups", "groups 256 4 out", "groupsCured 256 16 out"},
  };
  Words steps{"buffer in 524288"};
  for (const Case& each : cases)
    for (const std::string& launch : {each.drawing, each.cured})
      steps = steps + Words{"buffer out 524288", "run " + launch, "checksum out"};
  const Outcome outcome = record(program(steps, advised));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const json result = report();

  std::istringstream checksums(outcome.out);
  for (std::size_t index = 0; const Case& each : cases) {
    SCOPED_TRACE(each.kind);
    const json& before = result["launches"][index++];
    const json& after = result["launches"][index++];
    std::array<std::string, 2> sums;
    checksums >> sums[0] >> sums[1];
    EXPECT_EQ(sums[0], sums[1]);
    EXPECT_EQ(adviceFor(result, after["kernel"], each.kind), nullptr);

    const json piece = adviceFor(result, before["kernel"], each.kind);
    ASSERT_NE(piece, nullptr) << result["advice"].dump(1);
    EXPECT_EQ(piece["line"], lineMarked(advised, each.kind));
    const double saved = before["simulated_ns"].get<double>() - after["simulated_ns"].get<double>();
    EXPECT_GT(saved, 0.1 * before["simulated_ns"].get<double>());
    EXPECT_NEAR(piece["at_stake_ns"].get<double>() / saved, 1.25, 0.75);
  }
  EXPECT_THAT(adviceFor(result, "workingSet", "working-set")["evidence"].get<std::string>(),
              HasSubstr("about 12 pages"));
}

TEST_F(Trace, OnlyIndependentCommandsAreHeldInOrder) {
  const auto reportOn = [&](const Words& steps) {
    const Words buffers{"buffer a 256", "buffer b 256"};
    EXPECT_EQ(record(program(buffers + steps, advised)).status, 0);
    return report();
  };
  const Words independent{"run ordered 128 16 a", "run ordered 128 16 b"};
  const json held = reportOn(independent);
  const json cured = reportOn(Words{"queue out-of-order"} + independent);
  const json piece = adviceFor(held, "ordered", "in-order");
  ASSERT_NE(piece, nullptr);
  EXPECT_EQ(piece["line"], lineMarked(advised, "in-order"));
  EXPECT_EQ(cured["advice"].size(), 0) << cured["advice"];
  const auto elapsed = [](const json& run) { return run["totals"]["elapsed_ns"].get<double>(); };
  EXPECT_NEAR(elapsed(held) - elapsed(cured), piece["at_stake_ns"].get<double>(),
              elapsed(held) / 100);

  // These share a buffer, need every unit, and are waited for one by one.
  const json needed = reportOn({"run ordered 128 16 a", "run ordered 128 16 a", "finish",
                                "run ordered 256 16 a", "run ordered 256 16 b", "finish",
                                "run ordered 128 16 a", "finish", "run ordered 128 16 b"});
  EXPECT_EQ(adviceFor(needed, "ordered", "in-order"), nullptr);
}

} // namespace
} // namespace mppasim::tools
