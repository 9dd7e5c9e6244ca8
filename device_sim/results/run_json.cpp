#include "device_sim/results/run_json.h"

#include "device_sim/config/device_file.h"
#include "device_sim/config/device_keys.h"
#include "device_sim/results/finding_formats.h"
#include "device_sim/results/sarif.h"
#include "device_sim/support/files.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

namespace mppasim::results {
namespace {

using Json = nlohmann::ordered_json;

constexpr unsigned runJsonFormat = 1;

/// File names and messages may quote bytes that aren't UTF-8.
std::string jsonText(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json deviceJson(const config::Device& device) {
  Json json{{"name", device.name},
            {"description", device.description},
            {"timing", config::timingCaveat(device)}};
  for (const config::DeviceKey& key : config::deviceKeys()) {
    Json& table = key.table().empty() ? json : json[std::string(key.table())];
    const std::uint64_t value = key.field.get(device);
    table[std::string(key.name())] =
        key.bounds.choices.empty() ? Json(value) : Json(key.bounds.format(value));
  }
  return json;
}

Json totalsJson(const config::Device& device, const model::Activity& activity) {
  const model::Energy energy = energyOf(device, activity);
  return {{"elapsed_ns", activity.elapsed},           {"host_link_bytes", activity.hostLinkBytes},
          {"migrated_bytes", activity.migratedBytes}, {"energy_j", energy.total()},
          {"static_energy_j", energy.staticPart},     {"compute_energy_j", energy.compute},
          {"memory_energy_j", energy.memory},         {"host_link_energy_j", energy.hostLink}};
}

/// A run may have millions of launches, so they are printed without building a tree.
std::string launchText(const config::Device& device, const LaunchRecord& launch,
                       std::string_view moreMembers) {
  const auto used = [&](const model::Extent& extent) {
    return fmt::join(extent.begin(), extent.begin() + std::min(launch.range.dimensions, 3U), ",");
  };
  std::string counters;
  for (const model::CounterField& field : model::counterFields)
    counters += fmt::format(R"("{}":{},)", field.name, launch.counters.*field.member);
  const model::Interval& interval = launch.timing.interval;
  return fmt::format(
      R"({{"kernel":{},"engine":"{}","fallback_reason":{},"sequence":{},"board":{},)"
      R"("global_offset":[{}],"global_size":[{}],"local_size":[{}],"units_used":{},)"
      R"("start_ns":{},"end_ns":{},"simulated_ns":{},"stalled_ns":{},{})"
      R"("pe_cycles":{},"registers_needed":{},"spilled_registers":{},)"
      R"("dynamic_energy_j":{}{}{}}})",
      jsonText(launch.kernel), nameOf(launch.engine),
      launch.fallbackReason.empty() ? "null" : jsonText(launch.fallbackReason), launch.sequence,
      launch.board, used(launch.range.offset), used(launch.range.global), used(launch.range.local),
      launch.unitsUsed, interval.start, interval.end, interval.length(), launch.timing.stalled,
      counters, launch.peCycles, launch.registersNeeded,
      device.registers.spilledOf(launch.registersNeeded),
      energyOf(device, launch.activity()).dynamic(), moreMembers.empty() ? "" : ",", moreMembers);
}

} // namespace

std::string jsonString(std::string_view text) { return jsonText(text); }

std::string tallyJson(const Tally& tally) {
  Json json{{"launches", tally.launches},
            {"simulated_ns", tally.simulated},
            {"stalled_ns", tally.stalled}};
  for (const model::CounterField& field : model::counterFields)
    json[std::string(field.name)] = tally.counters.*field.member;
  return jsonText(json);
}

std::string commandJson(const config::Device& device, const CommandCost& cost) {
  Json json = Json::parse(launchText(device, cost.own, ""));
  json.update(Json::parse(tallyJson(cost.all)));
  return jsonText(json);
}

void writeRunJson(const std::filesystem::path& path, const config::Device& device,
                  const RunContents& run) {
  constexpr std::size_t bufferSize = 1 << 16;
  const Descriptor file = createFile(path);
  std::string text = fmt::format(
      "{{\"format\":{},\n \"device\":{},\n \"totals\":{},\n \"launches\":[", runJsonFormat,
      jsonText(deviceJson(device)), jsonText(totalsJson(device, run.activity)));
  bool first = true;
  const auto addElement = [&](const std::string& element) {
    text += std::exchange(first, false) ? "\n  " : ",\n  ";
    text += element;
    if (text.size() >= bufferSize)
      file.write(std::exchange(text, {}));
  };

  run.forEachLaunch([&](const LaunchRecord& launch, std::string_view moreMembers) {
    addElement(launchText(device, launch, moreMembers));
  });
  text += "],\n \"findings\":[";
  first = true;
  for (const Finding& finding : run.findings)
    addElement(findingJson(finding));
  for (const auto& [key, severity] :
       {std::pair("notes", Severity::Note), {"suppressed", Severity::Suppressed}}) {
    if (std::ranges::count(run.asides, severity, &Finding::severity) == 0)
      continue;
    text += fmt::format("],\n \"{}\":[", key);
    first = true;
    for (const Finding& finding : run.asides)
      if (finding.severity == severity)
        addElement(findingJson(finding));
  }
  file.write(text + (run.moreMembers.empty() ? "]" : "],\n " + run.moreMembers) + "}\n");
}

void writeRunFiles(const config::Settings& settings, const JournalReader& run,
                   const Invocation& invocation) {
  const auto forEachLaunch = [&](const RunContents::LaunchVisitor& visit) {
    run.forEachLaunch([&](const LaunchRecord& launch) { visit(launch, ""); });
  };
  if (!settings.json.empty())
    writeRunJson(settings.json, settings.device,
                 {run.activity(), forEachLaunch, run.findings(), run.asides(),
                  run.complete() ? "" : R"("complete":false)"});
  if (!settings.check.sarif.empty()) {
    std::vector<Finding> all = run.findings();
    all.insert(all.end(), run.asides().begin(), run.asides().end());
    createFile(settings.check.sarif)
        .write(sarifLog(all, invocation.program, gapsIn(run, invocation)));
  }
}

} // namespace mppasim::results
