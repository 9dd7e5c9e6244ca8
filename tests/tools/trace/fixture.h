// Traces scripted_program and reads the reports, in a folder of its own.
#pragma once

#include "device_sim/trace/file/trace_file.h"
#include "tests/support/process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace mppasim::tools {

namespace fs = std::filesystem;
using nlohmann::json;
using test::Outcome;
using Words = std::vector<std::string>;

constexpr const char* counted = TEST_DATA "/counted.cl";
constexpr const char* advised = TEST_DATA "/advised.cl";

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// The number of the line that ends in this comment.
inline unsigned lineMarked(const char* file, const std::string& comment) {
  const std::string text = test::readFile(file);
  return 1 + std::ranges::count(text.substr(0, text.find("// " + comment + '\n')), '\n');
}

inline Words program(const Words& steps, const std::string& file = counted) {
  return Words{SCRIPTED_PROGRAM, file} + steps;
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

} // namespace mppasim::tools
