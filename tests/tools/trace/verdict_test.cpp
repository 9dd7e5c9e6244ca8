// What the command says of a run as a whole, and where it writes that.
#include "tests/support/process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace mppasim::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;
using Arguments = std::vector<std::string>;

constexpr const char* correctKernel = "kernel void k(global int* p) { p[get_global_id(0)] = 1; }";

class Verdict : public testing::Test {
protected:
  /// In the script, `launch FILE STEP...` runs the kernel k of a file once, and then the steps.
  [[nodiscard]] Outcome mppasim(Arguments words, const std::string& script = "") const {
    words.insert(words.begin(), MPPASIM_COMMAND);
    if (!script.empty())
      words.insert(
          words.end(),
          {"--", "sh", "-c",
           R"(launch() { f=$1; shift; "$0" $f 'buffer p 16' 'run k 16 16 p' "$@"; }; )" + script,
           SCRIPTED_PROGRAM});
    return runProcess({words, {}, folder.path()});
  }
  void SetUp() override { writeFile(folder / "good.cl", correctKernel); }

  static std::size_t occurrences(const std::string& text, const std::string& part) {
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at)
      ++count;
    return count;
  }

  ScratchFolder folder;
};

TEST_F(Verdict, OnlyAWholeCheckFindsNoDefects) {
  const Outcome whole = mppasim({"check"}, "launch good.cl 'run k 16 16 p'");
  EXPECT_EQ(whole.status, 0);
  EXPECT_THAT(whole.err, HasSubstr("checked 2 launches of 1 kernel\nmppasim: no defects found\n"));

  writeFile(folder / "broken.cl", "kernel void k(global int* p) { oops; }");
  const std::pair<const char*, const char*> cases[] = {
      {"true", "- no kernel ran"},
      {"launch good.cl; kill -SEGV $$", "- the program was ended by signal 11"},
      {"launch good.cl; exit 3", "- the program ended with status 3"},
      {"launch good.cl die; true", "- a process that used OpenCL crashed"},
      {"launch broken.cl; launch good.cl", "- a program didn't build"},
  };
  for (const auto& [script, gap] : cases) {
    const Outcome outcome = mppasim({"check", "--sarif", "-"}, script);
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr(gap), Not(HasSubstr("no defects"))));
    EXPECT_EQ(json::parse(outcome.out)["runs"][0]["invocations"][0]["executionSuccessful"], false);
  }
}

TEST_F(Verdict, ALostRecordIsNeverSuccess) {
  // The journal can't grow beyond 4 KiB, as on a full disk.
  const std::string script = "trap '' XFSZ; ulimit -f 8; launch good.cl 'repeat 100 run k 16 16 p'";
  for (const char* subcommand : {"run", "check", "tune"}) {
    const Outcome outcome = mppasim({subcommand, "--cache", "off", "--json", "-"}, script);
    EXPECT_EQ(outcome.status, 2) << subcommand;
    EXPECT_THAT(outcome.err,
                testing::AllOf(HasSubstr("records were lost"), Not(HasSubstr("no defects"))));
    EXPECT_EQ(json::parse(outcome.out).at("complete"), false);
  }
  EXPECT_EQ(mppasim({"sweep", "--cache", "off", "--vary", "page_size=4K"}, script).status, 1);
}

TEST_F(Verdict, TwoProgramsKeepTheirOwnFindings) {
  writeFile(folder / "a.cl", "kernel void k(global int* p) { p[100] = 1; }");
  writeFile(folder / "b.cl", "kernel void k(global int* p) { p[100] = 1; }\nconstant int c = 1;\n"
                             "kernel void other(global int* p) { *p = c; }");
  for (const char* subcommand : {"run", "check"}) {
    const Outcome outcome =
        mppasim({subcommand, "--json", "-"}, "launch a.cl; launch b.cl; launch a.cl");
    EXPECT_EQ(json::parse(outcome.out).at("findings").size(), 2U) << subcommand;
  }
}

TEST_F(Verdict, TheTerminalGroupsFindingsByCause) {
  writeFile(folder / "race.cl", R"(kernel void k(global int* p) {
    local int shared[4];
    const int i = get_local_id(0);
    shared[0] = i;
    shared[1] = i;
    shared[2] = i;
    p[i + 16] = 0;
  })");
  const Outcome outcome = mppasim({"check", "--json", "-"}, "launch race.cl");
  EXPECT_EQ(json::parse(outcome.out).at("findings").size(), 4U);
  EXPECT_EQ(occurrences(outcome.err, "error: data-race"), 1U);
  EXPECT_EQ(occurrences(outcome.err, "error: out-of-bounds"), 1U);
  // On each of the three lines, 15 work-items race with the one before.
  EXPECT_THAT(outcome.err,
              HasSubstr("k at program.cl:4, 5, 6: 3 findings on 'shared', 45 times\n"));
}

TEST_F(Verdict, AHeadlineNamesTheCauseAndTheKindStays) {
  writeFile(folder / "copy.cl", "kernel void k(global int* p) {\n"
                                "  local int a[4]; async_work_group_copy(a, p, 4, 0); }");
  const Outcome outcome = mppasim({"check", "--json", "-"}, "launch copy.cl");
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("error: unwaited-copy in kernel 'k'"),
                                          Not(HasSubstr("barrier-divergence"))));
  EXPECT_EQ(json::parse(outcome.out)["findings"][0]["kind"], "barrier-divergence");
  for (const char* rule : {"unwaited-copy", "barrier-divergence"}) {
    writeFile(folder / "known", rule);
    EXPECT_EQ(mppasim({"check", "--suppressions", "known"}, "launch copy.cl").status, 0) << rule;
  }
}

TEST_F(Verdict, ColumnsCountCharacters) {
  const auto columnWith = [&](const std::string& start, const std::string& comment) {
    writeFile(folder / "k.cl",
              start + "kernel void k(global int* p) { /*" + comment + "*/ p[99] = 1; }");
    const Outcome outcome = mppasim({"check", "--json", "k.json", "--sarif", "-"}, "launch k.cl");
    const int column = json::parse(readFile(folder / "k.json"))["findings"][0]["column"];
    EXPECT_THAT(outcome.err, HasSubstr("program.cl:1:" + std::to_string(column) + ':'));
    EXPECT_EQ(json::parse(outcome.out)["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
                                      ["region"]["startColumn"],
              column);
    return column;
  };
  // The store is at the equals sign, after 45 characters.
  EXPECT_EQ(columnWith("", "abc"), 46);
  EXPECT_EQ(columnWith("", "é合😀"), 46);
  EXPECT_EQ(columnWith("", "\xB5\xE9\xB0"), 46) << "Latin-1";
  EXPECT_EQ(columnWith("\xEF\xBB\xBF", "abc"), 46);
}

TEST_F(Verdict, ADashIsStandardOutputOrRefused) {
  ASSERT_EQ(mppasim({"trace", "-o", "t.db"}, "launch good.cl").status, 0);
  EXPECT_EQ(json::parse(mppasim({"report", "t.db", "--json", "-"}).out).at("launches").size(), 1U);
  EXPECT_TRUE(
      json::parse(mppasim({"report", "t.db", "--perfetto", "-"}).out).contains("traceEvents"));
  EXPECT_THAT(mppasim({"report", "t.db", "--html", "-"}).out, HasSubstr("</html>"));
  EXPECT_THAT(mppasim({"tune", "--csv", "-"}, "launch good.cl").out,
              testing::StartsWith("kernel,"));
  ASSERT_EQ(mppasim({"cc", "good.cl"}).status, 0);
  EXPECT_EQ(mppasim({"cc", "good.cl", "-o", "-"}).out, readFile(folder / "good.bin"));

  for (const Outcome& refused :
       {mppasim({"trace", "-o", "-"}, "true"), mppasim({"run", "--cache", "-"}, "true"),
        mppasim({"sweep", "--vary", "page_size=4K", "-o", "-"}, "true"),
        mppasim({"report", "t.db", "--json", "-", "--html", "-"})})
    EXPECT_EQ(refused.status, 2) << refused.err;
  EXPECT_FALSE(std::filesystem::exists(folder / "-"));
}

} // namespace
} // namespace mppasim::test
