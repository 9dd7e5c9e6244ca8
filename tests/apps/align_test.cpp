#include "tests/apps/app_fixture.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <random>
#include <sstream>

namespace mppasim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Tries every alignment. A match gives 5, a mismatch -4, and a gap of n costs 3 + (n - 1) / 2.
struct Search {
  std::string query;
  std::string target;
  bool mustEndTarget = false;
  std::optional<double> best;

  void from(std::size_t i, std::size_t j, int gapsLeft, double score) {
    if (i == query.size() && (j == target.size() || !mustEndTarget))
      best = std::max(best.value_or(score), score);
    if (i < query.size() && j < target.size())
      from(i + 1, j + 1, gapsLeft, score + (query[i] == target[j] ? 5 : -4));
    for (std::size_t n = 1; gapsLeft > 0 && i + n <= query.size(); ++n)
      from(i + n, j, gapsLeft - 1, score - 2.5 - (0.5 * n));
    for (std::size_t n = 1; gapsLeft > 0 && j + n <= target.size(); ++n)
      from(i, j + n, gapsLeft - 1, score - 2.5 - (0.5 * n));
  }
};

/// The score that a CIGAR has by those rules, if it fits both sequences exactly.
std::optional<double> scoreOfCigar(const std::string& cigar, std::string_view query,
                                   std::string_view target) {
  double score = 0;
  std::istringstream runs(cigar);
  std::size_t length = 0;
  for (char kind = 0; runs >> length >> kind;) {
    const bool isGap = kind == 'I' || kind == 'D';
    for (std::size_t i = 0; !isGap && i < length; ++i)
      if ((query.at(i) == target.at(i)) != (kind == '='))
        return std::nullopt;
    score += isGap ? -2.5 - (0.5 * length) : (kind == '=' ? 5.0 : -4.0) * length;
    query = query.substr(kind == 'D' ? 0 : length);
    target = target.substr(kind == 'I' ? 0 : length);
  }
  return query.empty() && target.empty() ? std::optional(score) : std::nullopt;
}

std::string randomBases(std::size_t count, std::mt19937& random) {
  std::string bases(count, ' ');
  std::ranges::generate(bases, [&] { return "ACGT"[random() % 4]; });
  return bases;
}

/// Without the heading.
std::vector<Words> rowsOf(const std::string& table) {
  std::vector<Words> rows;
  std::istringstream lines(table.substr(table.find('\n') + 1));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    rows.emplace_back(std::istream_iterator<std::string>(cells),
                      std::istream_iterator<std::string>());
  }
  return rows;
}

const Words alignFiles{"align", "-q", "q.fa", "-t", "t.fa", "-o", "out.tsv"};

class Aligning : public PlatformTest {
protected:
  void expectBestOfAllAlignments(int gaps, const std::string& span) {
    SCOPED_TRACE(fmt::format("{} gaps, {}", gaps, span));
    std::mt19937 random(gaps);
    Words sequences;
    std::string fasta;
    for (unsigned i = 0; i < 14; ++i)
      fasta +=
          fmt::format(">{}\n{}\n", i, sequences.emplace_back(randomBases(1 + (i % 7), random)));
    write("q.fa", fasta);
    write("t.fa", fasta);
    succeed(alignFiles + Words{"--all", "--kernel", "both", "--gap-open", "3", "--span", span,
                               "--gaps", std::to_string(gaps)});

    const std::vector<Words> rows = rowsOf(read("out.tsv"));
    ASSERT_EQ(rows.size(), sequences.size() * sequences.size());
    for (const Words& row : rows) {
      SCOPED_TRACE(testing::PrintToString(row));
      Search search{sequences[std::stoi(row[0])], sequences[std::stoi(row[1])], span == "whole"};
      for (std::size_t start = 0; start <= (span == "anywhere" ? search.target.size() : 0); ++start)
        search.from(0, start, gaps, 0);
      ASSERT_EQ(row[2], search.best ? fmt::format("{:.1f}", *search.best) : "*");
      if (!search.best)
        continue;
      const std::size_t start = std::stoul(row[3]) - 1;
      const std::string covered = search.target.substr(start, std::stoul(row[4]) - start);
      ASSERT_EQ(scoreOfCigar(row[7], search.query, covered), search.best);
      ASSERT_TRUE(start == 0 || span == "anywhere");
      ASSERT_LE(std::stoi(row[5]), gaps);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(On, Aligning, platforms(), platformName);

TEST_P(Aligning, FindsTheBestOfAllAlignments) {
  for (const char* span : {"prefix", "whole", "anywhere"})
    expectBestOfAllAlignments(2, span);
  if (!onPocl_)
    expectBestOfAllAlignments(0, "prefix");
}

TEST_P(Aligning, FindsPlantedGapsAcrossBandsAndChunks) {
  std::mt19937 random(1);
  const auto flank = [&](std::size_t size) { return 'A' + randomBases(size - 2, random) + 'A'; };
  const Words parts{flank(200), flank(200), flank(200)};
  write("q.fa", ">q\n" + parts[0] + "CCCCC" + parts[1] + parts[2]);
  write("t.fa", ">decoy\n" + randomBases(700, random) + "\n>t\n" + randomBases(700, random) +
                    parts[0] + parts[1] + "GGGGGGGGG" + parts[2] + randomBases(50, random));
  succeed(alignFiles + Words{"--span", "anywhere"});
  EXPECT_THAT(rowsOf(read("out.tsv")),
              ElementsAre(Words{"q", "t", "2974.0", "701", "1309", "2", "0", "200=5I200=9D200="}));
}

class AlignFiles : public AppTest {
protected:
  AlignFiles() { write("t.fa", ">gene\nACGTTGCAAGGCT\n"); }

  std::vector<Words> alignQueries(std::string_view fasta, const Words& options = {}) {
    write("q.fa", fasta);
    succeed(alignFiles + options);
    return rowsOf(read("out.tsv"));
  }
};

TEST_F(AlignFiles, ReadsFastaHoweverItIsSaved) {
  const Words expected{"r", "gene", "45.0", "1", "9", "0", "0", "9="};
  std::string utf16 = "\xFF\xFE";
  for (const char letter : std::string_view(">r\r\nACGTTGCAA"))
    utf16 += {letter, '\0'};
  EXPECT_THAT(alignQueries(utf16), ElementsAre(expected));
  // Records in several styles, the last two joined without a line break.
  EXPECT_EQ(alignQueries("\xEF\xBB\xBF; a comment\r\n>r from caf\xE9 >2\r\nACGT\r\nTGCAA\r\n\r\n"
                         ">empty\n"
                         "> r\tsoft-masked RNA\racguu gcaa  \r"
                         "\">r aligned, quoted\"\nAC-GT..TGCAA\n"
                         ">r\n   1 acgtt\n   6 gcaa\n//\n"
                         ">r\nACGTTGCAA>r\nACGTTGCAA"),
            std::vector(6, expected));
  EXPECT_EQ(alignQueries("ACGTTGCAA\n").at(0).at(0), "q");
  EXPECT_EQ(alignQueries(">=1+1\nACGT\n").at(0).at(0), "'=1+1");

  for (const char* mode : {"w", "a"}) { // Two streams, as bgzip writes.
    gzFile packed = gzopen((folder_ / "q.gz").c_str(), mode);
    gzputs(packed, ">r\nACGTTGCAA\n");
    gzclose(packed);
  }
  const std::string packed = read("q.gz");
  EXPECT_EQ(alignQueries(packed), std::vector(2, expected));
  write("q.fa", packed.substr(0, packed.size() - 3));
  expectFailure(alignFiles, "q.fa: it is damaged or cut short");
}

TEST_F(AlignFiles, ScoresAmbiguousBasesProteinsAndOwnMatrices) {
  // N is a match once in four, and K every other time: -1.75 and 0.5.
  EXPECT_EQ(alignQueries(">r\nANGKT\n").at(0).at(2), "13.7");
  write("matrix",
        "# Queries down\r\n,A,C,G,T\r\nA,1,0,0,0\r\nC,0,2,0,0\r\nG,0,0,3,0\r\nT,9,0,0,4.5");
  EXPECT_EQ(alignQueries(">r\nUCGT\n", {"--matrix", "matrix"}).at(0).at(2), "18.5");

  // In BLOSUM62 these pairs have 5, 11, 3, 9 and 4, and the gap costs 10.5.
  write("t.fa", ">t\nMWFEECL*\n");
  alignQueries(">q\nmwycl\n", {"--span", "whole", "--format", "picture"});
  EXPECT_EQ(read("out.tsv"), "q with t: score 21.5\n\n"
                             "query       1 MWY--CL 5\n"
                             "              ||.  ||\n"
                             "target      1 MWFEECL 7\n\n");
}

TEST_F(AlignFiles, RefusalsNameTheCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "q.fa holds no sequence"},
      {">r\nACGT\nAC?T\n", "q.fa:3: '?' is not a residue"},
      {"my reads\n>r\nACGT\n", "q.fa:2: the text above this first name"},
      {"@r\nACGT\n+\nIIII\n", "FASTQ"},
      {">r\nMWFEL\n", "choose with --alphabet"},
      {">r\n" + std::string(500'001, 'A'), "more than the limit of 500000"},
  };
  write("out.tsv", "earlier results");
  for (const auto& [fasta, cause] : cases) {
    write("q.fa", fasta);
    expectFailure(alignFiles, cause);
  }
  write("q.fa", ">r\nACGE\n");
  expectFailure(alignFiles + Words{"--alphabet", "dna"}, "'r' contains E");
  write("matrix", "A C\nA 1 0\n");
  expectFailure(alignFiles + Words{"--matrix", "matrix"}, "one row and one column for each");
  expectFailure({"align", "--gap-open", "1", "--gap-extend", "2"}, "must not exceed");
  expectFailure({"align", "--gap-open", "1.25"}, "at most one decimal");
  expectFailure({"align", "-q", "t.fa", "-t", "t.fa", "-o", "t.fa"}, "would replace the input");
  expectFailure({"align", "--boards", "2"}, "add --set boards=2");
}

} // namespace
} // namespace mppasim::test
