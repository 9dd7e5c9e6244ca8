#include "tools/mppasim/sweep/point_folder.h"

#include "device_sim/support/files.h"
#include "device_sim/support/hash.h"
#include "tools/mppasim/launch/launcher.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cstdlib>
#include <sstream>

#include <sys/stat.h>

namespace mppasim::tools {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr int pointFormat = 1;

/// Changes when the file is rebuilt. Empty for a missing one.
std::string stampOf(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0)
    return {};
  return fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

fs::path findProgram(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path == nullptr || name.find('/') != std::string::npos ? "" : path);
  for (std::string folder; std::getline(folders, folder, ':');)
    if (fs::path file = fs::path(folder) / name; access(file.c_str(), X_OK) == 0)
      return file;
  return name;
}

std::string digestOf(const PointRequest& request, const config::Flags& flags) {
  std::vector<std::string> parts = request.command;
  parts.insert(parts.end(),
               {request.device + config::decisiveOptions(flags), request.directory,
                stampOf(findRuntimeLibrary()), stampOf(findProgram(request.command[0]))});
  return fmt::format("{:016x}", hashOf(fmt::to_string(fmt::join(parts, std::string(1, '\0')))));
}

json readJson(const fs::path& file) {
  json content =
      json::parse(openToRead(file, "can't read " + file.string()).read(), nullptr, false);
  if (!content.is_object() || !content["format"].is_number_integer())
    throw std::runtime_error(file.string() + " is damaged, or is not from a sweep");
  if (content["format"] != pointFormat)
    throw std::runtime_error(fmt::format("{} has format {}, but this mppasim reads format {}",
                                         file.string(), content["format"].dump(), pointFormat));
  return content;
}

/// Words and paths need not be UTF-8, as JSON's strings must. Such a one is a list of bytes.
json wordJson(const std::string& word) {
  json text = word;
  if (json::parse(text.dump(-1, ' ', false, json::error_handler_t::replace)) == text)
    return text;
  return std::vector<std::uint8_t>(word.begin(), word.end());
}

std::string wordFrom(const json& word) {
  if (word.is_string())
    return word;
  const std::vector<std::uint8_t> bytes = word;
  return {bytes.begin(), bytes.end()};
}

json totalsJson(const KernelTotals& totals) {
  json entry{{"kernel", totals.name}};
  visitFigures(totals,
               [&](std::string_view key, auto figure) { entry[std::string(key)] = figure; });
  return entry;
}

KernelTotals totalsFrom(const json& entry) {
  KernelTotals totals(entry.at("kernel").get<std::string>());
  visitFigures(totals, [&](std::string_view key, auto& figure) {
    const bool isCounter =
        std::ranges::count(model::counterFields, key, &model::CounterField::name) != 0;
    if (isCounter && !entry.contains(key))
      figure = unknownFigure;
    else
      entry.at(std::string(key)).get_to(figure);
  });
  return totals;
}

} // namespace

void setDefaultThreads(unsigned threads) {
  if (const char* chosen = std::getenv("MPPASIM_THREADS"); chosen == nullptr || *chosen == '\0')
    exportVariable("MPPASIM_THREADS", std::to_string(std::max(threads, 1U)));
}

PointFolder::PointFolder(const fs::path& path) : path_(fs::absolute(path)) {}

PointFolder::PointFolder(const fs::path& sweepFolder, const PointRequest& request,
                         const config::Flags& flags)
    : PointFolder(sweepFolder / "points" / digestOf(request, flags)) {}

void PointFolder::prepare(const PointRequest& request, const config::Flags& flags) const {
  if (std::error_code error; !fs::create_directories(path_, error) && error)
    throw std::system_error(error, "can't make " + path_.string());
  fs::remove(path_ / "result.json");
  fs::remove(output());
  replaceFile(path_ / "device.toml", request.device);

  json job{{"format", pointFormat},
           {"directory", wordJson(request.directory)},
           {"options", json::object()}};
  for (const std::string& word : filledIn(request.command, {{"point", path_}}))
    job["command"].push_back(wordJson(word));
  for (const auto& [flag, values] : flags)
    if (flag != "--device" && flag != "--set")
      job["options"][std::string(flag)] = wordJson(values.back());
  replaceFile(path_ / "job.json", job.dump(1) + '\n');
}

PointJob PointFolder::job() const {
  const fs::path file = path_ / "job.json";
  const json stored = readJson(file);
  try {
    PointJob job{{wordFrom(stored.at("command").at(0))}, wordFrom(stored.at("directory"))};
    for (std::size_t i = 1; i < stored["command"].size(); ++i)
      job.command.push_back(wordFrom(stored["command"][i]));
    for (const config::Option& option : config::allOptions())
      if (const std::string flag(option.flag); stored.at("options").contains(flag))
        job.flags[option.flag] = {wordFrom(stored["options"][flag])};
    job.flags["--device"] = {path_ / "device.toml"};
    return job;
  } catch (const json::exception& error) {
    throw std::runtime_error(fmt::format("{} is damaged: {}", file.string(), error.what()));
  }
}

void PointFolder::store(const PointResult& result) const {
  json stored{{"format", pointFormat},
              {"status", result.status},
              {"elapsed_ns", result.elapsed},
              {"energy_j", result.joules},
              {"all", totalsJson(result.totals.all)},
              {"kernels", json::array()}};
  for (const KernelTotals& kernel : result.totals.kernels)
    stored["kernels"].push_back(totalsJson(kernel));
  replaceFile(path_ / "result.json", stored.dump(1) + '\n');
}

std::optional<PointResult> PointFolder::result() const try {
  const json stored = readJson(path_ / "result.json");
  PointResult result{stored.at("status"),
                     {.all = totalsFrom(stored.at("all"))},
                     stored.at("elapsed_ns"),
                     stored.at("energy_j")};
  for (const json& kernel : stored.at("kernels"))
    result.totals.kernels.push_back(totalsFrom(kernel));
  return result;
} catch (const std::exception&) {
  return std::nullopt;
}

} // namespace mppasim::tools
