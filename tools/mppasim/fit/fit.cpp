#include "device_sim/config/device_file.h"
#include "device_sim/config/device_keys.h"
#include "device_sim/support/files.h"
#include "device_sim/support/text.h"
#include "tools/mppasim/fit/accuracy.h"
#include "tools/mppasim/fit/least_squares.h"
#include "tools/mppasim/launch/launcher.h"
#include "tools/mppasim/subcommands.h"
#include "tools/mppasim/sweep/point_folder.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace mppasim::tools {
namespace {

struct FitOptions {
  std::filesystem::path table;
  std::vector<std::string> keys;
  std::filesystem::path folder = "mppasim-fit";
  unsigned jobs = 1;
  unsigned rounds = 8;
  bool restarts = false;
  config::Flags flags;
  std::vector<std::string> command;
};

FitOptions parseFitOptions(CommandLine& line) {
  FitOptions options;
  line.option("--measured", "FILE", &options.table, "A CSV file with a row for each measured run",
              CommandLine::Need::Required);
  line.option("--key", "KEY", &options.keys,
              "A key of the device to fit; may be repeated. With none, only the errors are given");
  line.option("-o,--output", "FOLDER", &options.folder, "For the results; mppasim-fit by default");
  line.option("-j,--jobs", "N", &options.jobs, "Simulate this many runs at a time");
  line.option("--rounds", "N", &options.rounds, "Improve the keys at most N times; 8 by default");
  line.flag("--restart", &options.restarts, "Forget the runs that FOLDER has results for");
  line.settings(&options.flags, {"--json"});
  line.program(&options.command);
  line.note("One column of FILE is headed s, ms, us, ns or watts. A column 'kernel' says whose "
            "launches were timed. Any other sets a key of the device or a {NAME} in COMMAND.");
  line.parse();
  refuseStandardOutput(options.folder, "--output");
  if (options.jobs == 0)
    throw std::runtime_error("--jobs must be 1 or more");
  return options;
}

/// Someone has asked the fit to end.
struct Interruption {
  int signal;
};

class Fit {
public:
  explicit Fit(FitOptions options)
      : options_(std::move(options)), table_(readMeasurements(options_.table)) {
    for (const std::string& list : options_.keys)
      for (const std::string& name : splitWords(list, ", "))
        keys_.push_back(&keyToFit(name));
    if (keys_.size() > table_.runs.size())
      throw std::runtime_error(fmt::format("--key: {} keys need at least as many runs, not {}",
                                           keys_.size(), table_.runs.size()));
    for (const std::string& column : table_.columns)
      if (column != "kernel" && !setsDevice(column) &&
          filledIn(options_.command, {{column, ""}}) == options_.command)
        fmt::print(stderr,
                   "mppasim: the column '{0}' changes nothing: it is no key of the device, "
                   "and the command has no {{{0}}}\n",
                   column);
    setDefaultThreads(config::usableCores() / options_.jobs);
    for (const char* name : {"device.toml", "fit.csv", "fit.svg"})
      requireDistinctFiles({options_.table, options_.folder / name});
    if (options_.restarts)
      std::filesystem::remove_all(options_.folder / "points");
    else if (std::filesystem::exists(options_.folder / "points"))
      fmt::print(stderr,
                 "mppasim: the runs in {} are used again; give --restart if the program's sources "
                 "have changed\n",
                 options_.folder.string());
  }

  void run() const {
    const config::Device start = config::chosenDevice(options_.flags).device();
    std::vector<Unknown> values;
    values.reserve(keys_.size());
    for (const config::DeviceKey* key : keys_)
      values.push_back({key->field.get(start), key->bounds.least, key->bounds.most});
    if (!values.empty())
      values = minimize(values, [this](auto tried) { return residualsAt(tried); }, options_.rounds);
    report(start, values);
  }

private:
  static bool setsDevice(const std::string& column) {
    return config::findDeviceKey(column) != nullptr;
  }

  [[nodiscard]] const config::DeviceKey& keyToFit(const std::string& name) const {
    const config::DeviceKey* key = config::findDeviceKey(name);
    if (key == nullptr) {
      std::vector<std::string_view> known(config::deviceKeys().size());
      std::ranges::transform(config::deviceKeys(), known.begin(), &config::DeviceKey::path);
      throw std::runtime_error(
          fmt::format("--key: unknown key '{}'{}", name, didYouMean(name, known)));
    }
    if (!key->bounds.choices.empty())
      throw std::runtime_error(fmt::format("--key: {} is a choice, not a quantity", name));
    if (std::ranges::count(keys_, key) != 0)
      throw std::runtime_error(fmt::format("--key: {} is given twice", name));
    if (std::ranges::count(table_.columns, key, config::findDeviceKey) != 0)
      throw std::runtime_error(fmt::format("--key: {} is set by a column of the table", name));
    return *key;
  }

  [[nodiscard]] std::string assignments(std::span<const Unknown> values) const {
    std::vector<std::string> words;
    words.reserve(values.size());
    for (std::size_t k = 0; k < values.size(); ++k)
      words.push_back(fmt::format("{}={}", keys_[k]->path, values[k].value));
    return fmt::to_string(fmt::join(words, " "));
  }

  [[nodiscard]] config::DeviceFile deviceWith(std::span<const Unknown> values) const {
    config::DeviceFile device = config::chosenDevice(options_.flags);
    device.apply(assignments(values), "--key");
    return device;
  }

  [[nodiscard]] PointRequest requestFor(const Measurements::Run& run,
                                        config::DeviceFile device) const {
    std::map<std::string, std::string> cells;
    for (std::size_t i = 0; i < run.settings.size(); ++i) {
      cells[table_.columns[i]] = run.settings[i];
      if (setsDevice(table_.columns[i]) && !run.settings[i].empty())
        device.apply(table_.columns[i] + '=' + run.settings[i], run.place);
    }
    return {config::DeviceFile(device.device()).text(), filledIn(options_.command, cells),
            std::filesystem::current_path()};
  }

  /// In the table's unit.
  [[nodiscard]] double valueOf(const Measurements::Run& run, const PointFolder& folder) const {
    const std::optional<PointResult> result = folder.result();
    if (!result || result->status != 0)
      throw std::runtime_error(
          fmt::format("{}: the run failed; see {}", run.place, folder.output().string()));
    const std::size_t column = std::ranges::find(table_.columns, "kernel") - table_.columns.begin();
    const std::string name = column < run.settings.size() ? run.settings[column] : "";
    const auto kernel = std::ranges::find(result->totals.kernels, name, &KernelTotals::name);
    if (result->totals.kernels.empty() || (!name.empty() && kernel == result->totals.kernels.end()))
      throw std::runtime_error(fmt::format("{}: the run launched no kernel{}; see {}", run.place,
                                           name.empty() ? "" : " '" + name + "'",
                                           folder.output().string()));
    if (table_.measure.nanoseconds == 0)
      return result->joules * 1e9 / static_cast<double>(result->elapsed);
    return static_cast<double>((name.empty() ? result->totals.all : *kernel).simulated) /
           table_.measure.nanoseconds;
  }

  /// Each run is a point, as in a sweep, so one that has been simulated before isn't again.
  [[nodiscard]] std::vector<double> simulate(std::span<const Unknown> values) const {
    const config::DeviceFile device = deviceWith(values);
    std::vector<PointFolder> folders;
    std::set<std::filesystem::path> planned;
    std::vector<std::vector<std::string>> commands;
    for (const Measurements::Run& run : table_.runs) {
      const PointRequest request = requestFor(run, device);
      const PointFolder& folder = folders.emplace_back(options_.folder, request, options_.flags);
      const std::optional<PointResult> known = folder.result();
      if ((!known || known->status != 0) && planned.insert(folder.path()).second) {
        folder.prepare(request, options_.flags);
        commands.push_back({ownExecutable(), "point", folder.path()});
      }
    }
    if (const int signal = runEach(commands, options_.jobs, [](std::size_t, const Ending&) {}))
      throw Interruption{signal};
    std::vector<double> simulated(folders.size());
    std::ranges::transform(table_.runs, folders, simulated.begin(),
                           std::bind_front(&Fit::valueOf, this));
    return simulated;
  }

  /// Logarithms make a time that is twice too long as bad as one that is twice too short.
  [[nodiscard]] Residuals residualsAt(std::span<const Unknown> values) const {
    Residuals residuals = simulate(values);
    double error = 0;
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      const double ratio = std::max(residuals[i] / table_.runs[i].value, 1e-9);
      error += 100 * std::abs(ratio - 1) / static_cast<double>(residuals.size());
      residuals[i] = std::log(ratio);
    }
    fmt::print(stderr, "{}: off by {:.1f}%\n", assignments(values), error);
    return residuals;
  }

  void report(const config::Device& start, std::span<const Unknown> values) const {
    const std::vector<double> simulated = simulate(values);
    const std::vector<Row> rows = comparisonRows(table_, simulated);
    createFile(options_.folder / "fit.csv").write(csvText(rows));
    createFile(options_.folder / "fit.svg")
        .write(accuracyPlot(table_, simulated,
                            start.name + ": " + options_.table.filename().string()));
    fmt::print("{}\n{}", aligned(rows, std::string(rows[0].size(), '>')),
               accuracyText(table_, simulated));
    if (!values.empty()) {
      replaceFile(options_.folder / "device.toml", deviceWith(values).text());
      fmt::print("These errors are on the runs that were fitted. Judge the device by others.\n\n");
    }
    for (std::size_t k = 0; k < values.size(); ++k) {
      const config::DeviceKey& key = *keys_[k];
      fmt::print("{} = {} ({})\n", key.path, key.bounds.format(values[k].value),
                 values[k].hasEffect ? "was " + key.bounds.format(key.field.get(start))
                                     : "not fitted: a small change of it changes no run");
    }
    std::fflush(stdout);
    fmt::print(stderr, "mppasim: wrote {}fit.csv and fit.svg in {}\n",
               values.empty() ? "" : "device.toml, ", options_.folder.string());
  }

  FitOptions options_;
  Measurements table_;
  std::vector<const config::DeviceKey*> keys_;
};

} // namespace

Ending fitMain(CommandLine& line) try {
  Fit(parseFitOptions(line)).run();
  return {};
} catch (const Interruption& interruption) {
  fmt::print(stderr, "mppasim: interrupted; the same command goes on from here\n");
  return {128 + interruption.signal, interruption.signal};
}

} // namespace mppasim::tools
