#include "apps/align/device_aligner.h"
#include "apps/align/reference.h"
#include "apps/align/report.h"
#include "apps/common/boards.h"
#include "apps/common/error.h"
#include "apps/common/files.h"
#include "apps/common/random.h"

#include <algorithm>
#include <optional>

namespace mppasim::apps::align {
namespace {

/// So that memory stays flat, however many pairs there are.
constexpr std::size_t pairsPerBatch = 1 << 16;

struct Options {
  std::string queries; ///< Empty for generated sequences.
  std::string targets;
  std::string output;
  std::string format = "table";
  bool reportsAll = false;
  std::size_t mostGaps = 2;
  std::string span = "prefix";
  std::string alphabet = "auto";
  std::string matrix;
  double match = 5;
  double mismatch = -4;
  double gapOpen = 10;
  double gapExtend = 0.5;
  std::size_t queryCount = 64;
  std::size_t targetCount = 16;
  std::size_t length = 150;
  Parallelism parallelism;
  VariantChoice variants;
};

struct Input {
  Sequences queries;
  Sequences targets;
};

/// Random targets, and reads of their starts with a wrong base in 20 and a short gap.
Input generate(const Options& options) {
  Random random;
  const auto anyBase = [&] { return "ACGT"[random.bits() % 4]; };
  Input input;
  for (std::size_t i = 0; i < options.targetCount; ++i) {
    std::string bases(options.length + (options.length / 4), ' ');
    std::ranges::generate(bases, anyBase);
    input.targets.push_back({fmt::format("target{}", i + 1), bases});
  }
  for (std::size_t i = 0; i < options.queryCount; ++i) {
    std::string bases = input.targets[i % options.targetCount].residues;
    const std::size_t gap = random.bits() % options.length;
    if (random.bits() % 2 == 0)
      bases.erase(gap, 3);
    else
      bases.insert(gap, 3, anyBase());
    bases.resize(options.length, 'A');
    for (char& base : bases)
      base = random.bits() % 20 == 0 ? anyBase() : base;
    input.queries.push_back({fmt::format("read{}", i + 1), bases});
  }
  return input;
}

Input inputFor(const Options& options) {
  if (options.queries.empty() != options.targets.empty())
    throw Error("--queries and --targets go together; they may name the same file");
  if (options.queries.empty())
    return generate(options);
  return {readFasta(options.queries), readFasta(options.targets)};
}

Substitutions substitutionsFor(const Options& options, const Input& input) {
  if (!options.matrix.empty())
    return Substitutions::read(options.matrix);
  bool areBases = options.alphabet == "dna";
  if (options.alphabet == "auto") {
    areBases = looksLikeNucleotides(input.queries);
    if (areBases != looksLikeNucleotides(input.targets))
      throw Error("{} seems to hold bases and {} amino acids; choose with --alphabet",
                  areBases ? options.queries : options.targets,
                  areBases ? options.targets : options.queries);
  }
  if (areBases)
    return Substitutions::forNucleotides(toScore(options.match, "--match"),
                                         toScore(options.mismatch, "--mismatch"));
  if (options.match != Options().match || options.mismatch != Options().mismatch)
    throw Error("--match and --mismatch are for bases; score amino acids with --matrix");
  return Substitutions::blosum62();
}

Scoring scoringFor(const Options& options, const Input& input) {
  Scoring scoring{substitutionsFor(options, input), toScore(options.gapOpen, "--gap-open"),
                  toScore(options.gapExtend, "--gap-extend"), options.mostGaps};
  if (scoring.gapExtend > scoring.gapOpen)
    throw Error("--gap-extend ({}) must not exceed --gap-open ({})", options.gapExtend,
                options.gapOpen);
  if (options.span != "prefix")
    scoring.span = options.span == "whole" ? Span::Whole : Span::Anywhere;
  scoring.substitutions.requireCovers(input.queries);
  scoring.substitutions.requireCovers(input.targets);
  return scoring;
}

/// Scores pairs with each variant, and compares with the host.
class CheckedAligner {
public:
  CheckedAligner(const Options& options, const Scoring& scoring, const Input& input)
      : scoring_(&scoring), device_(options.parallelism.boards),
        variants_(options.variants.on(device_)), host_(options.parallelism.hostThreads) {
    for (Variant& variant : variants_)
      aligners_.emplace_back(variant, scoring, input.queries, input.targets);
  }

  std::vector<Hit> align(std::span<const Pair> pairs) {
    std::vector<Hit> expected(pairs.size());
    host_.forEach(pairs.size(),
                  [&](std::size_t i) { expected[i] = referenceHit(pairs[i], *scoring_); });
    std::vector<Hit> hits;
    for (std::size_t variant = 0; variant < variants_.size(); ++variant) {
      hits = aligners_[variant].align(pairs);
      const std::size_t i = std::ranges::mismatch(hits, expected).in1 - hits.begin();
      if (i != hits.size())
        throw Mismatch("for '{}' with '{}', the {} kernel has {} at {} and the host {} at {}",
                       pairs[i].query->name, pairs[i].target->name, variants_[variant].name(),
                       formatScore(hits[i].score), hits[i].end, formatScore(expected[i].score),
                       expected[i].end);
    }
    return hits;
  }

  void printTimes() const { printElapsedTimes(variants_, host_); }

private:
  const Scoring* scoring_;
  Device device_;
  std::vector<Variant> variants_;
  std::vector<DeviceAligner> aligners_;
  HostThreads host_;
};

/// Writes out the best of each `rivals` pairs in a row; the first, if several are.
std::string describeBest(std::span<const Pair> pairs, std::span<const Hit> hits, std::size_t rivals,
                         const Scoring& scoring, const Options& options) {
  std::vector<std::string> parts(pairs.size() / rivals);
  HostThreads(options.parallelism.hostThreads).forEach(parts.size(), [&](std::size_t part) {
    const std::size_t best =
        std::ranges::max_element(hits.subspan(part * rivals, rivals), {}, &Hit::score) -
        hits.begin();
    const Alignment alignment = traceBack(pairs[best], hits[best], scoring);
    parts[part] = options.format == "table" ? tableRow(alignment) : picture(alignment);
  });
  std::string text;
  for (const std::string& part : parts)
    text += part;
  return text;
}

void run(const Options& options) {
  const Input input = inputFor(options);
  const auto& [queries, targets] = input;
  const Scoring scoring = scoringFor(options, input);
  std::optional<OutputFile> file;
  if (!options.output.empty())
    file.emplace(options.output, std::vector{options.queries, options.targets, options.matrix});
  const bool isWanted = file || !options.queries.empty();
  const auto write = [&](std::string_view text) {
    if (file)
      file->file().write(text);
    else
      fmt::print("{}", text);
  };

  CheckedAligner aligner(options, scoring, input);
  if (isWanted && options.format == "table")
    write(tableHeading);
  std::vector<Pair> pairs;
  for (const Sequence& query : queries) {
    for (const Sequence& target : targets)
      pairs.push_back({&query, &target});
    if (pairs.size() < pairsPerBatch && &query != &queries.back())
      continue;
    const std::vector<Hit> hits = aligner.align(pairs);
    if (isWanted)
      write(describeBest(pairs, hits, options.reportsAll ? 1 : targets.size(), scoring, options));
    pairs.clear();
  }
  if (file)
    file->commit();

  fmt::print("aligned {} x {} sequences with at most {} gap{}, scored by {}\n", queries.size(),
             targets.size(), scoring.mostGaps, scoring.mostGaps == 1 ? "" : "s",
             scoring.substitutions.name());
  fmt::print("self-check passed: every score and end equals the host's\n");
  aligner.printTimes();
}

void define(Command command, Options& options) {
  const Option file =
      command.file("-q,--queries", options.queries, "FASTA; without it, generated reads");
  command.file("-t,--targets", options.targets, "FASTA; each query is aligned with each target");
  command.file("-o,--output", options.output, "Where to write the alignments");
  command.choice("--format", options.format, {"table", "picture"}, "How to write them");
  command.flag("--all", options.reportsAll, "Write every pair, not just each query's best");
  command.count("-k,--gaps", options.mostGaps, 0, 15, "The most gaps in an alignment");
  command.choice("--span", options.span, {"prefix", "whole", "anywhere"},
                 "The part of the target that a query is aligned with");
  command.number("--gap-open", options.gapOpen, 0, largestTerm, "Cost of a gap's first residue");
  command.number("--gap-extend", options.gapExtend, 0, largestTerm, "Cost of each further one");
  const Option matrix = command.file("--matrix", options.matrix, "Scores, in NCBI's layout");
  command.choice("--alphabet", options.alphabet, {"auto", "dna", "protein"}, "Protein is BLOSUM62")
      .excludes(matrix);
  command.number("--match", options.match, 0, largestTerm, "Score of equal bases").excludes(matrix);
  command.number("--mismatch", options.mismatch, -largestTerm, 0, "Score of different bases")
      .excludes(matrix);
  command.count("--query-count", options.queryCount, 1, 1 << 16, "Reads to generate")
      .excludes(file);
  command.count("--target-count", options.targetCount, 1, 1 << 16, "Targets to generate")
      .excludes(file);
  command.count("--length", options.length, 1, 1 << 14, "Bases in a generated read").excludes(file);
  options.parallelism.addTo(command);
  options.variants.addTo(command);
  command.footer("Example: align -q reads.fa.gz -t genes.fa --gaps 3 --span anywhere -o hits.tsv");
  command.action([&] { run(options); });
}

} // namespace
} // namespace mppasim::apps::align

int main(int argc, char** argv) {
  return mppasim::apps::runApp("align",
                               "Aligns sequences with a bounded number of gaps, with OpenCL.", argc,
                               argv, mppasim::apps::align::define);
}
