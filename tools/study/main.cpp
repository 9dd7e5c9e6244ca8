// Runs the apps that lie beside it as OpenCL 1.2 and as OpenCL 2.0, and compares their times.
#include "device_sim/config/device_file.h"
#include "device_sim/support/files.h"
#include "tools/mppasim/cli/command_line.h"
#include "tools/mppasim/launch/launcher.h"
#include "tools/study/results.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdio>

namespace mppasim::study {
namespace {

struct Options {
  std::filesystem::path folder = "mppasim-study";
  std::vector<std::string> apps; ///< Empty for all.
  unsigned sizes = 0;            ///< 0 for all.
  config::Flags flags;
};

/// A signal asked the study to end.
struct Interrupted {
  int signal;
};

/// The number before " ms" on the line that starts with `label`.
double millisecondsIn(const std::string& output, const std::string& label) {
  const std::size_t end = output.find(" ms", output.find('\n' + label));
  if (end == std::string::npos)
    throw std::runtime_error(fmt::format("an app printed no {}:\n{}", label, output));
  return std::stod(output.substr(output.rfind(' ', end - 1)));
}

Times timesOf(const Words& command, const std::filesystem::path& scratch) {
  const std::filesystem::path log = scratch / "output.txt";
  std::array<Words, 1> redirected{{{"sh", "-c", R"(exec "$@" >"$0" 2>&1)", log}}};
  redirected[0].insert(redirected[0].end(), command.begin(), command.end());
  int status = 0;
  if (const int signal = tools::runEach(
          redirected, 1, [&](std::size_t, const tools::Ending& ending) { status = ending.status; }))
    throw Interrupted{signal};

  const std::string output = openToRead(log).read();
  if (status != 0)
    throw std::runtime_error(fmt::format("'{}' failed:\n{}", fmt::join(command, " "), output));
  return {millisecondsIn(output, "kernel time"), millisecondsIn(output, "transfer time")};
}

Comparison compare(const Experiment& experiment, const std::string& kernels,
                   const std::filesystem::path& scratch) {
  fmt::print(stderr, "running {} with its {} kernels\n", experiment.app, kernels);
  Comparison comparison{&experiment, kernels};
  for (const unsigned size : experiment.sizes) {
    std::vector<Times>& times = comparison.times.emplace_back();
    for (const Version& version : experiment.versions) {
      Words command{tools::ownExecutable().replace_filename(experiment.app)};
      for (const Words& words :
           {experiment.options, Words{std::to_string(size), "--kernel", kernels}, version.options})
        command.insert(command.end(), words.begin(), words.end());
      times.push_back(timesOf(command, scratch));
    }
  }
  return comparison;
}

std::vector<Experiment> chooseExperiments(const Options& options) {
  std::vector<Experiment> chosen = options.apps.empty() ? experiments() : std::vector<Experiment>();
  for (const std::string& app : options.apps) {
    const auto found = std::ranges::find(experiments(), app, &Experiment::app);
    if (found == experiments().end())
      throw std::runtime_error(fmt::format("--app must be aes, fir, iir or hmm, not '{}'", app));
    chosen.push_back(*found);
  }
  for (Experiment& experiment : chosen)
    if (options.sizes != 0 && options.sizes < experiment.sizes.size())
      experiment.sizes.resize(options.sizes);
  return chosen;
}

void run(const Options& options) {
  refuseStandardOutput(options.folder, "--output");
  const std::vector<Experiment> chosen = chooseExperiments(options);
  const tools::Launcher launcher(options.flags);
  std::filesystem::create_directories(options.folder);
  std::vector<Comparison> comparisons;
  for (const Experiment& experiment : chosen)
    for (const char* kernels : {"naive", "tuned"})
      comparisons.push_back(compare(experiment, kernels, launcher.folder().path()));

  const config::Device& device = launcher.settings().device;
  createFile(options.folder / "study.csv").write(csvOf(comparisons));
  createFile(options.folder / "study.svg").write(plotOf(comparisons, device.name));
  fmt::print("{}{}\n", tablesOf(comparisons), config::timingCaveat(device));
  fmt::print(stderr, "wrote study.csv and study.svg in {}\n", options.folder.string());
}

} // namespace
} // namespace mppasim::study

int main(int argc, char** argv) {
  using namespace mppasim;
  try {
    study::Options options;
    tools::CommandLine line("study", "Compare the apps' OpenCL 1.2 and 2.0 versions",
                            {argv + std::min(argc, 1), argv + argc});
    line.option("-o,--output", "FOLDER", &options.folder,
                "For the results; mppasim-study by default");
    line.option("--app", "NAME", &options.apps, "Run only this app; may be repeated");
    line.option("--sizes", "N", &options.sizes, "Run only each app's N smallest sizes");
    line.settings(&options.flags, {"--json"});
    line.parse();
    study::run(options);
    return 0;
  } catch (const study::Interrupted& interruption) {
    tools::endLikewise({128 + interruption.signal, interruption.signal});
  } catch (const tools::UsageExit& usage) {
    return usage.status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "study: %s\n", error.what());
    return tools::failureStatus;
  }
}
