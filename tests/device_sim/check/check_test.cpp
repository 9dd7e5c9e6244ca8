#include "device_sim/check/byte_set.h"
#include "device_sim/check/ordering.h"
#include "device_sim/config/settings.h"
#include "device_sim/results/suppressions.h"
#include "tests/support/process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <bitset>
#include <random>
#include <regex>
#include <set>
#include <sstream>

namespace mppasim::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

Outcome checkCases(std::vector<std::string> options, const std::vector<std::string>& arguments) {
  options.insert(options.begin(), {MPPASIM_COMMAND, "check"});
  options.insert(options.end(), {"--", CHECK_CASES_PROGRAM});
  options.insert(options.end(), arguments.begin(), arguments.end());
  return runProcess({options});
}

/// A case's heading, and what was printed while it ran.
struct Section {
  std::string name;
  unsigned line = 0;
  std::string kind;
  std::string fragment;
  std::vector<std::string> errors;
  std::string text;
};

std::vector<Section> sectionsOf(const std::string& printed) {
  std::vector<Section> sections;
  std::istringstream lines(printed);
  for (std::string line; std::getline(lines, line) && line != "== end";) {
    if (line.starts_with("== ")) {
      Section& section = sections.emplace_back();
      std::istringstream words(line.substr(3));
      words >> section.name >> section.line >> std::ws;
      std::getline(std::getline(words, section.kind, ':') >> std::ws, section.fragment);
    } else if (!sections.empty() && line.find(" | ") == std::string::npos) {
      // The source's own lines are left out, since they hold the expectation.
      sections.back().text += line + '\n';
      if (line.find(": error: ") != std::string::npos)
        sections.back().errors.push_back(line);
    }
  }
  return sections;
}

TEST(CheckPairs, EachDefectIsFoundAndNothingElse) {
  const Outcome run = checkCases({}, {"defect"});
  EXPECT_EQ(run.status, 1) << run.err;
  const std::vector<Section> sections = sectionsOf(run.err);
  EXPECT_GE(sections.size(), 100U);
  for (const Section& section : sections) {
    SCOPED_TRACE(section.name);
    EXPECT_THAT(section.text, HasSubstr(section.fragment));
    if (section.line != 0)
      EXPECT_THAT(section.text, testing::ContainsRegex("program(-[0-9a-f]+)?.cl:" +
                                                       std::to_string(section.line) + ':'));
    EXPECT_EQ(section.errors.empty(), section.kind == "note");
    if (section.kind == "note")
      continue;
    // A read that comes too early may also be of memory that has no value yet.
    const std::string follows = section.kind == "data-race" ? "uninitialized" : section.kind;
    EXPECT_THAT(section.errors, testing::Contains(HasSubstr("error: " + section.kind)));
    EXPECT_THAT(section.errors, testing::Each(testing::AnyOf(HasSubstr("error: " + section.kind),
                                                             HasSubstr("error: " + follows))));
  }
}

TEST(CheckPairs, NoLookAlikeIsReported) {
  const Outcome run = checkCases({}, {"correct"});
  EXPECT_EQ(run.status, 0);
  for (const Section& section : sectionsOf(run.err))
    EXPECT_EQ(section.text, "") << section.name;
  EXPECT_THAT(run.err, HasSubstr("no defects found"));
  EXPECT_THAT(run.err, Not(HasSubstr("leak")));
}

// With this engine, even a small launch is screened first.
TEST(CheckPairs, TheScreenChangesNoReport) {
  const auto textOf = [hostAddress = std::regex("0x[0-9a-f]+")](const Section& section) {
    return std::regex_replace(section.text, hostAddress, "");
  };
  for (const char* side : {"defect", "correct"}) {
    const std::vector<Section> screened =
        sectionsOf(checkCases({"--engine", "lockstep"}, {side}).err);
    const std::vector<Section> checked = sectionsOf(checkCases({"--engine", "fibers"}, {side}).err);
    ASSERT_EQ(screened.size(), checked.size());
    for (std::size_t index = 0; index < checked.size(); ++index)
      EXPECT_EQ(textOf(screened[index]), textOf(checked[index])) << checked[index].name;
  }
}

TEST(CheckCommand, ADiagnosticShowsBothSidesAndIsTheSameOnAnyThreads) {
  const std::vector<std::string> arguments{"defect", "local_fence_for_global", "rows_overlap"};
  const Outcome one = checkCases({"--threads", "1"}, arguments);
  EXPECT_THAT(
      one.err,
      testing::ContainsRegex(
          "program.cl:[0-9]+:8: error: data-race in kernel 'local_fence_for_global': [^\n]*\n"
          "|program.cl:[0-9]+:12: error: data-race in kernel 'local_fence_for_global': work-item 0 "
          "reads 4 bytes at offset 60 of 'a' in global memory, which work-item 15 writes \\(16 "
          "times\\)\n"
          " +[0-9]+ \\|   out\\[i\\] = a\\[15 - i\\];[^\n]*\n"
          "      \\|            \\^\n"
          "program.cl:[0-9]+:8: note: work-item 15 writes here; [^\n]*\n"
          " +[0-9]+ \\|   a\\[i\\] = i \\+ 1;\n"));
  EXPECT_EQ(checkCases({"--threads", "7"}, arguments).err, one.err);
}

TEST(CheckCommand, WritesJsonAndSarif) {
  const ScratchFolder folder;
  writeFile(folder / "known", "uninitialized variable=flag\n");
  const Outcome run = checkCases({"--json", folder / "run.json", "--sarif", folder / "run.sarif",
                                  "--suppressions", folder / "known"},
                                 {"defect", "all_write_one_word", "decides_a_branch"});
  EXPECT_EQ(run.status, 1);

  const json written = json::parse(readFile(folder / "run.json"));
  ASSERT_EQ(written.at("findings").size(), 1U);
  json race = written["findings"][0];
  EXPECT_EQ(race["kind"], "data-race");
  EXPECT_EQ(race["kernel"], "all_write_one_word");
  EXPECT_EQ(race["line"], 4);
  EXPECT_EQ(race["cause"], "write-write");
  EXPECT_EQ(race["variable"], "out");
  EXPECT_EQ(race["work_item"], json::array({1}));
  EXPECT_EQ(race["count"], 31);
  EXPECT_EQ(race["related"][0]["line"], 4);
  EXPECT_EQ(written.at("suppressed").at(0).at("kind"), "uninitialized");

  json sarif = json::parse(readFile(folder / "run.sarif"));
  EXPECT_EQ(sarif["version"], "2.1.0");
  json& results = sarif["runs"][0]["results"];
  EXPECT_EQ(results[0]["ruleId"], "data-race");
  EXPECT_EQ(results[0]["locations"][0]["physicalLocation"]["region"]["startLine"], 4);
  EXPECT_EQ(results[1]["suppressions"][0]["kind"], "external");
}

// The properties are those that GitHub's "SARIF support for code scanning" marks as required.
TEST(CheckCommand, SarifHasWhatCodeScanningRequires) {
  const auto expectPlace = [](const json& location) {
    const json& place = location.at("physicalLocation");
    EXPECT_NE(place.at("artifactLocation").at("uri"), "");
    for (const char* key : {"startLine", "startColumn", "endLine", "endColumn"})
      EXPECT_GE(place.at("region").at(key), 1);
  };
  for (const char* side : {"leak", "defect"}) {
    const json run = json::parse(checkCases({"--sarif", "-"}, {side}).out).at("runs").at(0);
    std::set<std::string> rules;
    for (const json& rule : run.at("tool").at("driver").at("rules")) {
      rules.insert(rule.at("id").get<std::string>());
      for (const char* key : {"shortDescription", "fullDescription", "help"})
        EXPECT_NE(rule.at(key).at("text"), "");
    }
    EXPECT_THAT(run.at("results"), Not(testing::IsEmpty()));
    for (const json& result : run.at("results")) {
      EXPECT_THAT(rules, testing::Contains(result.at("ruleId").get<std::string>()));
      EXPECT_TRUE(result.contains("partialFingerprints"));
      expectPlace(result.at("locations").at(0));
      for (const json& related : result.value("relatedLocations", json::array()))
        expectPlace(related);
    }
  }
}

TEST(CheckCommand, WhatIsSuppressedDoesNotFailTheRun) {
  const ScratchFolder folder;
  writeFile(folder / "known", "\xEF\xBB\xBF# Saved on Windows\r\n\r\n Data-Race  Kernel = all_* "
                              "message=\"at offset 0\" # why\r\n");
  const Outcome run =
      checkCases({"--suppressions", folder / "known"}, {"defect", "all_write_one_word"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, testing::AllOf(HasSubstr("1 suppressed"), Not(HasSubstr("error"))));
}

TEST(CheckCommand, SameValueRacesComeOnRequest) {
  const Outcome run = checkCases({"--same-value-races"}, {"correct", "same_value"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("which work-item 0 writes with the same value"));
}

TEST(CheckCommand, TheProgramsOwnFailureComesFirst) {
  const Outcome run = runProcess({{MPPASIM_COMMAND, "check", "--", "sh", "-c",
                                   "\"$0\" defect counter; exit 7", CHECK_CASES_PROGRAM}});
  EXPECT_EQ(run.status, 7);
}

TEST(CheckCommand, ALeakIsOnlyANote) {
  const Outcome run = checkCases({}, {"leak"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err,
              HasSubstr("note: leak: the program ends without having released 2 memory objects\n"));
}

TEST(CheckCommand, WorksWithoutTheLauncher) {
  const ScratchFolder folder;
  const Outcome run = runProcess({{CHECK_CASES_PROGRAM, "defect", "counter"},
                                  {"OCL_ICD_VENDORS=" MPPASIM_ICD, "MPPASIM_CHECK=1",
                                   "MPPASIM_BREAK=1", "MPPASIM_SARIF=" + folder / "run.sarif"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(readFile(folder / "run.sarif"), HasSubstr("data-race"));
}

TEST(CheckCommand, DivergenceNeverHangsAPlainRun) {
  for (const char* engine : {"fibers", "lockstep"}) {
    const Outcome run = runProcess({{MPPASIM_COMMAND, "run", "--engine", engine, "--",
                                     CHECK_CASES_PROGRAM, "defect", "early_return", "uneven_loop",
                                     "wait_by_some", "copy_by_one_item", "divergent_reduction"}});
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.err, HasSubstr("barrier-divergence"));
  }
}

TEST(CheckCommand, GdbStopsInTheKernelAndSeesItsVariables) {
  const Outcome run = runProcess({{MPPASIM_COMMAND,
                                   "check",
                                   "--break",
                                   "--",
                                   "gdb",
                                   "-nx",
                                   "-batch",
                                   "-ex",
                                   "run",
                                   "-ex",
                                   "print i",
                                   "-ex",
                                   "print sums[0]@3",
                                   "-ex",
                                   "print in[5]",
                                   "-ex",
                                   "continue",
                                   "-ex",
                                   "print i",
                                   "-ex",
                                   "print sums",
                                   "--args",
                                   CHECK_CASES_PROGRAM,
                                   "defect",
                                   "private_array",
                                   "reduction_in_lockstep"}});
  if (run.status == 127 || run.err.find("ptrace") != std::string::npos)
    GTEST_SKIP() << "gdb can't run here";
  EXPECT_THAT(run.out, HasSubstr("private_array (out="));
  EXPECT_THAT(run.out, HasSubstr("sums[i] = i;"));
  EXPECT_THAT(run.out, HasSubstr("$1 = 4\n$2 = {0, 1, 2}\n"));
  EXPECT_THAT(run.out, HasSubstr("sums[i] += sums[i + step];"));
}

TEST(Suppressions, AMistakeNamesItsLine) {
  const ScratchFolder folder;
  const auto errorFor = [&](const std::string& text) -> std::string {
    writeFile(folder / "rules", text);
    try {
      const results::Suppressions rules(folder / "rules");
    } catch (const config::SettingsError& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_THAT(errorFor("\ndata-rase"),
              HasSubstr("rules:2: 'data-rase' is no kind of finding; did you mean 'data-race'?"));
  EXPECT_THAT(errorFor("* kernal=a"), HasSubstr("did you mean 'kernel'?"));
  EXPECT_THAT(errorFor("leak fir"), HasSubstr("'fir' is not of the form KEY=PATTERN"));
  EXPECT_THAT(errorFor("leak message=\"a"), HasSubstr("closing quote"));
  EXPECT_THAT(errorFor(std::string("\xFF\xFEl\0e\0", 6)), HasSubstr("save it as UTF-8"));
  EXPECT_EQ(checkCases({"--suppressions", folder / "absent"}, {"list"}).status, 2);
}

TEST(ByteSet, AgreesWithABitset) {
  constexpr std::size_t size = 640;
  std::mt19937 random(1);
  const auto make = [&] {
    std::pair<check::ByteSet, std::bitset<size>> both;
    const std::size_t scale = 1 + random() % 200;
    for (std::size_t at = random() % scale, length = 0;
         at + (length = 1 + random() % scale) <= size; at += length + random() % scale) {
      both.first.add({at, length});
      for (std::size_t i = at; i < at + length; ++i)
        both.second.set(i);
    }
    return both;
  };
  for (int round = 0; round < 500; ++round) {
    const auto [a, aBits] = make();
    const auto [b, bBits] = make();
    const std::string common = (aBits & bBits).to_string();
    const std::string inOrder(common.rbegin(), common.rend());
    const std::size_t first = inOrder.find('1');
    const std::optional<check::ByteRange> found = a.firstInCommon(b);
    ASSERT_EQ(found.has_value(), first != std::string::npos);
    if (found) {
      ASSERT_EQ(found->offset, first);
      ASSERT_EQ(found->size, std::min(inOrder.find('0', first), size) - first);
    }
    ASSERT_EQ(a.includes(b), (bBits & ~aBits).none());
    ASSERT_TRUE(a.includes(a));
  }
}

/// Random releases and acquires among interleaved groups, against sets of all that each knows.
TEST(Ordering, AgreesWithExplicitSets) {
  using abi::as_written::AtomicForm;
  using abi::as_written::Order;
  constexpr unsigned groups = 6;
  constexpr auto global = check::SharedSpace::Global;
  std::mt19937 random(2);
  for (int round = 0; round < 20; ++round) {
    check::Ordering ordering;
    std::array<check::GroupOrder, groups> group;
    std::array<check::ItemOrder, groups> item;
    std::array<std::set<check::Epoch>, groups> known;
    std::array<std::set<check::Epoch>, 4> objects;
    std::map<check::Epoch, unsigned> owners;
    for (unsigned g = 0; g < groups; ++g) {
      group[g].id = g;
      owners[item[g].epoch = ordering.newEpoch(group[g])] = g;
    }
    for (int step = 0; step < 60; ++step) {
      const unsigned g = random() % groups;
      std::set<check::Epoch>& object = objects[random() % objects.size()];
      const Order order =
          std::array{Order::Acquire, Order::Release, Order::AcquireRelease}[random() % 3];
      known[g].insert(item[g].epoch);
      ordering.acquire(group[g], item[g], &object, {AtomicForm::Update, order});
      ordering.release(group[g], item[g], &object, global, {AtomicForm::Update, order});
      owners[item[g].epoch] = g;
      if (order != Order::Release)
        known[g].insert(object.begin(), object.end());
      if (order != Order::Acquire)
        object.insert(known[g].begin(), known[g].end());
      for (const auto [epoch, owner] : owners) {
        ASSERT_EQ(ordering.groupOf(epoch), owner);
        if (owner != g)
          ASSERT_EQ(ordering.knows(item[g].known, epoch, 0, global), known[g].contains(epoch));
      }
    }
  }
}

} // namespace
} // namespace mppasim::test
