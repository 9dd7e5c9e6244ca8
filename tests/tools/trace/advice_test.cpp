#include "tests/tools/trace/fixture.h"

namespace mppasim::tools {
namespace {

using testing::HasSubstr;

/// The advice of one kind for a kernel, or null.
json adviceFor(const json& report, const std::string& kernel, const std::string& kind) {
  for (const json& piece : report["advice"])
    if (piece["kernel"] == kernel && piece["kind"] == kind)
      return piece;
  return {};
}

Words launching(const std::string& step) {
  return program(
      {"buffer in 524288", "buffer table 30720", "buffer out 524288", step, "checksum out"},
      advised);
}

struct Cure {
  std::string kind;
  std::string drawing;
  std::string cured;
  Words options;
  Words curedOptions = options;

  friend void PrintTo(const Cure& cure, std::ostream* out) {
    *out << cure.kind;
  } // NOLINT(readability-identifier-naming)
};

class Cures : public Trace, public testing::WithParamInterface<Cure> {};

TEST_P(Cures, KeepTheResultAndSaveWhatWasPromised) {
  const Cure& cure = GetParam();
  const Outcome drawing = record(launching(cure.drawing), cure.options, "before.db");
  const Outcome cured = record(launching(cure.cured), cure.curedOptions, "after.db");
  ASSERT_EQ(drawing.status + cured.status, 0) << drawing.err << cured.err;
  EXPECT_EQ(drawing.out, cured.out);

  const json before = report("before.db");
  const json after = report("after.db");
  const json piece = adviceFor(before, before["kernels"][0]["kernel"], cure.kind);
  ASSERT_NE(piece, nullptr) << before["advice"].dump(1);
  EXPECT_EQ(piece["line"], lineMarked(advised, cure.kind));
  const double saved = before["kernels"][0]["simulated_ns"].get<double>() -
                       after["kernels"][0]["simulated_ns"].get<double>();
  const double promised = piece["at_stake_ns"];
  EXPECT_LT(promised, 1.5 * saved);
  EXPECT_LT(saved, 1.5 * promised);
  const json left = adviceFor(after, after["kernels"][0]["kernel"], cure.kind);
  EXPECT_LT(left.is_null() ? 0 : left["at_stake_ns"].get<double>(), promised / 3);
}

INSTANTIATE_TEST_SUITE_P(
    Advice, Cures,
    testing::ValuesIn(std::vector<Cure>{
        {"shared-fetch", "run sharedFetch 256 16 in out", "run sharedFetchCured 256 16 in out"},
        {"working-set", "run workingSet 16 16 in out 12", "run workingSetCured 16 16 in out 12"},
        {"stride", "run stride 1 1 in out 32", "run strideCured 1 1 in out 32"},
        {"prefetch", "run stream 1 1 in out 32", "run streamCured 1 1 in out 32"},
        {"unused-prefetch", "run streamTooEager 1 1 in out 32", "run streamCured 1 1 in out 32"},
        {"shared-write", "run sharedWrite 256 16 out", "run sharedWriteCured 256 16 out"},
        {"global-fence", "run fence 16 16 in out", "run fenceCured 16 16 in out"},
        {"global-atomics", "run count 256 16 out 100", "run countCured 256 16 out 100"},
        {"idle-units", "run columns 32x16 16x1 out", "run columnsCured 256x2 16x1 out"},
        {"small-groups", "run groups 256 4 out", "run groupsCured 256 16 out"},
        {"indirect", "run gather 1 1 table out", "run gatherCured 1 1 table out"},
        {"copy-wait", "run tiles 16 16 in out", "run tilesCured 16 16 in out"},
        {"small-tiles", "run smallTiles 256x16 16x1 table out",
         "run smallTilesCured 64x4 16x1 table out"},
        {"staging", "run hops 1 1 in out", "run hopsCured 1 1 in out"},
        {"global-sum", "run inPlace 1 1 in out 50000", "run inPlaceCured 1 1 in out 50000"},
        {"chain", "run chain 1 1 out 10000", "run chainCured 1 1 out 10000"},
        {"unroll", "run squares 1 1 in out 256", "run squaresCured 1 1 in out 256"},
        {"reuse", "run products 1 1 in out 32", "run productsCured 1 1 in out 32"},
        {"spills", "run manySums 1 1 out 2000", "run manySumsCured 1 1 out 2000"},
        {"uneven-work", "run triangle 256 16 out", "run triangleCured 256 16 out"},
        {"short-items", "run search 65536 16 out 49", "run searchCured 1024 16 out 49"},
        {"bank-conflict",
         "run oneBank 16 16 out",
         "run oneBankCured 16 16 out",
         {"--set", "local.banks=16"}},
        {"group-mapping",
         "run mapped 256 1 out",
         "run mappedCured 256 1 out",
         {},
         {"--set", "dispatch.group_on=pe"}},
        {"barriers", "run relay 16 16 out 4000", "run relayCured 16 16 out 4000"},
        {"launches", "repeat 50 run tick 1 1 out", "run tickCured 1 1 out 50"}}));

TEST_F(Trace, NamesTheRealCliffBesideAHotPage) {
  ASSERT_EQ(record(launching("run hotPage 1 1 in out")).status, 0);
  const json piece = adviceFor(report(), "hotPage", "working-set");
  // A round has 100 pages and the hot one. The search stops within a 32nd of the cliff.
  EXPECT_THAT(piece["evidence"].get<std::string>(), testing::ContainsRegex("about 10[1-4] pages"));
  EXPECT_EQ(piece["basis"], "replay");
}

TEST_F(Trace, AHotPageBesideAStreamIsNoRound) {
  ASSERT_EQ(record(launching("run weighted 1 1 in out")).status, 0);
  EXPECT_EQ(adviceFor(report(), "weighted", "working-set")["title"],
            "A busy page of 'out' keeps being pushed out");
}

TEST_F(Trace, ARoundThatWouldFitIsCalledACollision) {
  // Twelve lines that are 8 KiB apart share one set of four.
  ASSERT_EQ(record(launching("run workingSet 16 16 in out 12"), {"--device", "coolidge"}).status,
            0);
  const json piece = adviceFor(report(), "workingSet", "working-set");
  EXPECT_EQ(piece["title"], "The cache lines of 'in' collide in the cache");
}

TEST_F(Trace, AGatherAndTheReadOfItsIndicesAreNoStrides) {
  ASSERT_EQ(record(launching("run gather 1 1 table out")).status, 0);
  const json advice = report()["advice"];
  ASSERT_EQ(advice.size(), 1) << advice;
  EXPECT_EQ(advice[0]["buffer"], "in");
  EXPECT_THAT(advice[0]["cure"].get<std::string>(), HasSubstr("fits in __local memory"));
}

TEST_F(Trace, UnrollingIsNoCureForTheAddressesOfLookUps) {
  ASSERT_EQ(record(launching("run lookUps 1 1 in out 10000")).status, 0);
  EXPECT_EQ(adviceFor(report(), "lookUps", "unroll"), nullptr);
}

TEST_F(Trace, NeighbouringLinesShareTheirAdvice) {
  ASSERT_EQ(record(launching("run twoStreams 16 16 in out")).status, 0);
  const json piece = adviceFor(report(), "twoStreams", "shared-fetch");
  EXPECT_EQ(piece["line"], lineMarked(advised, "merged"));
  EXPECT_EQ(piece["other_lines"], json::array({lineMarked(advised, "merged") + 1}));
}

TEST_F(Trace, WithoutAdviceTheReportNamesTheBound) {
  ASSERT_EQ(record(launching("run tick 1 1 out")).status, 0);
  EXPECT_THAT(mppasim({"report", "t.db"}).out,
              HasSubstr("No known cure saves 5% of the time of tick. Starting 1 launch takes"));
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
  EXPECT_EQ(adviceFor(cured, "ordered", "in-order"), nullptr);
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
