#include "device_sim/config/device_file.h"
#include "device_sim/support/files.h"
#include "device_sim/support/text.h"
#include "tools/mppasim/launch/launcher.h"
#include "tools/mppasim/subcommands.h"
#include "tools/mppasim/sweep/sweep_results.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include <wordexp.h>

namespace mppasim::tools {
namespace {

struct SweepOptions {
  std::vector<std::string> variations;
  std::filesystem::path folder = "mppasim-sweep";
  unsigned jobs = 1;
  std::string via;
  bool lists = false;
  bool restarts = false;
  std::string kernel;
  config::Flags flags;
  std::vector<std::string> command;
};

SweepOptions parseSweepOptions(CommandLine& line) {
  SweepOptions options;
  line.option("--vary", "KEY=A,B,...", &options.variations,
              "A key of the device, 'device', or a {KEY} in COMMAND; may be repeated",
              CommandLine::Need::Required);
  line.option("-o,--output", "FOLDER", &options.folder,
              "For the results; mppasim-sweep by default");
  line.option("-j,--jobs", "N", &options.jobs, "Run this many points at a time");
  line.option("--via", "PREFIX", &options.via, "Start each point through this, as in 'srun -n1'");
  line.flag("--list", &options.lists, "Only print a command for each point left, for GNU parallel");
  line.flag("--restart", &options.restarts, "Also run the points that FOLDER has results for");
  line.option("--kernel", "NAME", &options.kernel, "Count only this kernel's launches");
  line.settings(&options.flags, {"--json"});
  line.program(&options.command);
  line.parse();
  refuseStandardOutput(options.folder, "--output");
  if (options.jobs == 0)
    throw std::runtime_error("--jobs must be 1 or more");
  return options;
}

std::string shellWord(const std::string& word) {
  if (word.find('\n') != std::string::npos)
    throw std::runtime_error(fmt::format("--list: '{}' doesn't fit on one line", word));
  return '\'' + replaced(word, "'", R"('\'')") + '\'';
}

/// What comes before a point's folder on the command line that runs it.
std::vector<std::string> pointCommand(const std::string& via) {
  wordexp_t split;
  if (wordexp(via.c_str(), &split, WRDE_NOCMD) != 0)
    throw std::runtime_error(fmt::format("--via must be a command's first words, not '{}'", via));
  std::vector<std::string> words(split.we_wordv, split.we_wordv + split.we_wordc);
  wordfree(&split);
  words.insert(words.end(), {ownExecutable(), "point"});
  return words;
}

class Sweep {
public:
  explicit Sweep(SweepOptions options) : options_(std::move(options)) {
    sweep_.grid = makeGrid(options_.variations, options_.flags, options_.command);
    for (const SweepAxis& axis : sweep_.grid.axes)
      if (!axis.whyUnused.empty())
        fmt::print(stderr, "mppasim: warning: {} has no effect on this device, since {}\n",
                   axis.name, axis.whyUnused);
    sweep_.kernel = options_.kernel;
    const unsigned cores = checkedSettings().threads;
    if (options_.via.empty())
      setDefaultThreads(cores / options_.jobs);

    std::vector<std::string> command = pointCommand(options_.via);
    for (const SweepPoint& point : sweep_.grid.points) {
      const PointFolder& folder =
          sweep_.folders.emplace_back(options_.folder, point.request, options_.flags);
      sweep_.results.push_back(options_.restarts ? std::nullopt : folder.result());
      if (const std::size_t index = sweep_.results.size() - 1; !sweep_.succeeded(index)) {
        folder.prepare(point.request, options_.flags);
        left_.push_back(index);
        commands_.emplace_back(command).push_back(folder.path());
      }
    }
    if (left_.size() < pointCount())
      fmt::print(stderr, "mppasim: {} has {} of {} already; --restart runs them again\n",
                 options_.folder.string(), pointCount() - left_.size(),
                 counted(pointCount(), "point", "points"));
  }

  void list() const {
    for (std::vector<std::string> words : commands_) {
      std::ranges::transform(words, words.begin(), shellWord);
      fmt::print("{}\n", fmt::join(words, " "));
    }
  }

  Ending run() {
    start_ = Clock::now();
    const int signal = runEach(commands_, options_.jobs, [this](std::size_t i, const Ending&) {
      sweep_.results[left_[i]] = sweep_.folders[left_[i]].result();
      printProgress(left_[i]);
    });
    if (signal == 0)
      return report();
    fmt::print(stderr, "mppasim: interrupted; the same command goes on from here\n");
    return {128 + signal, signal};
  }

private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::size_t pointCount() const { return sweep_.grid.points.size(); }

  /// The grid has checked the devices, of which the one without `--vary` need not be valid.
  [[nodiscard]] config::Settings checkedSettings() const {
    config::Flags flags = options_.flags;
    flags.erase("--device");
    flags.erase("--set");
    unsetenv("MPPASIM_DEVICE");
    unsetenv("MPPASIM_SET");
    return config::Settings::fromEnvironment(flags);
  }

  void printProgress(std::size_t point) {
    ++ended_;
    const std::optional<PointResult>& result = sweep_.results[point];
    std::string outcome = "left no result";
    if (sweep_.succeeded(point))
      outcome = timeText(sweep_.timeAt(point));
    else if (result)
      outcome = fmt::format("failed with status {}; see {}", result->status,
                            sweep_.folders[point].output().string());
    const auto toGo = std::chrono::duration_cast<std::chrono::seconds>(
        (Clock::now() - start_) / ended_ * (left_.size() - ended_));
    if (toGo.count() > 0)
      outcome += fmt::format(" (about {}:{:02} to go)", toGo.count() / 60, toGo.count() % 60);
    fmt::print(stderr, "[{}/{}] {}: {}\n", pointCount() - left_.size() + ended_, pointCount(),
               sweep_.grid.points[point].label, outcome);
  }

  [[nodiscard]] Ending report() const {
    std::size_t failures = 0;
    bool hasFigures = false;
    for (std::size_t point = 0; point < pointCount(); ++point) {
      failures += sweep_.succeeded(point) ? 0 : 1;
      hasFigures |= sweep_.totalsAt(point) != nullptr;
    }
    if (failures < pointCount() && !hasFigures)
      throw std::runtime_error(fmt::format("--kernel: no point launched '{}'", options_.kernel));

    const std::filesystem::path& folder = options_.folder;
    const std::string program = std::filesystem::path(options_.command[0]).filename();
    createFile(folder / "sweep.csv").write(pointsCsv(sweep_));
    createFile(folder / "kernels.csv").write(kernelsCsv(sweep_));
    createFile(folder / "sweep.svg")
        .write(sweepPlot(sweep_, sweep_.kernel.empty() ? program : program + ": " + sweep_.kernel));
    fmt::print(stderr, "mppasim: wrote sweep.csv, kernels.csv and sweep.svg in {}\n",
               folder.string());
    for (const config::Device& device : sweep_.grid.kinds)
      fmt::print(stderr, "mppasim: {}\n", config::timingCaveat(device));
    for (const std::string& axis : axesWithoutEffect(sweep_))
      fmt::print(stderr,
                 "mppasim: warning: {} had no effect: all its values gave the same figures\n",
                 axis);
    if (failures != 0)
      fmt::print(stderr, "mppasim: {} failed; the same command tries again\n",
                 counted(failures, "point", "points"));
    fmt::print("{}", sweepTable(sweep_));
    return {failures == 0 ? 0 : 1};
  }

  SweepOptions options_;
  SweepResults sweep_;
  std::vector<std::size_t> left_;                  ///< The points to run,
  std::vector<std::vector<std::string>> commands_; ///< and how.
  std::size_t ended_ = 0;
  Clock::time_point start_;
};

} // namespace

Ending sweepMain(CommandLine& line) {
  const SweepOptions options = parseSweepOptions(line);
  Sweep sweep(options);
  if (!options.lists)
    return sweep.run();
  sweep.list();
  return {};
}

} // namespace mppasim::tools
