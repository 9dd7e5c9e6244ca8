#include "runtime/api/results.h"

#include "device_sim/results/finding_formats.h"
#include "device_sim/results/run_json.h"
#include "runtime/api/cl_mppasim.h"
#include "runtime/api/observers.h"
#include "runtime/api/platform.h"

#include <fmt/ranges.h>

namespace mppasim::api {
namespace {

static_assert(CL_BYTES_OUT_MPPASIM - CL_PAGE_FAULTS_MPPASIM + 1 == model::counterFields.size(),
              "each counter has a query, in the same order");

std::optional<cl_ulong> countOf(const results::Tally& tally, cl_uint name) {
  switch (name) {
  case CL_LAUNCHES_MPPASIM: return tally.launches;
  case CL_SIMULATED_NS_MPPASIM: return tally.simulated;
  case CL_STALLED_NS_MPPASIM: return tally.stalled;
  default:
    if (name - CL_PAGE_FAULTS_MPPASIM >= model::counterFields.size())
      return std::nullopt;
    return tally.counters.*model::counterFields[name - CL_PAGE_FAULTS_MPPASIM].member;
  }
}

} // namespace

Info eventResults(const core::Event& event, cl_event_info name) {
  if (name != CL_COUNTS_JSON_MPPASIM && !countOf({}, name))
    failUnknownQuery(name);
  require(event.hasEnded(), CL_PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
  const results::CommandCost* cost = event.cost();
  require(cost != nullptr, CL_PROFILING_INFO_NOT_AVAILABLE, "the command has launched no kernel");
  if (const std::optional<cl_ulong> count = countOf(cost->all, name))
    return Info::of<cl_ulong>(*count);
  return Info::text(results::commandJson(event.context().chip(), *cost));
}

Info platformResults(cl_platform_info name) {
  if (name == CL_FINDINGS_MARK_MPPASIM)
    return Info::of<cl_ulong>(scoreboard().mark());
  if (name == CL_COUNTS_JSON_MPPASIM)
    return Info::text(results::tallyJson(scoreboard().totals()));
  if (const std::optional<cl_ulong> count = countOf(scoreboard().totals(), name))
    return Info::of<cl_ulong>(*count);
  failUnknownQuery(name);
}

void getFindingsInfo(cl_platform_id platform, cl_ulong since, cl_uint name, size_t capacity,
                     void* value, size_t* size) {
  resolvePlatform(platform);
  const std::vector<results::Finding> findings = scoreboard().findingsSince(since);
  const auto joined = [&](auto describe, std::string_view separator) {
    std::vector<std::string> texts(findings.size());
    std::ranges::transform(findings, texts.begin(), describe);
    return fmt::to_string(fmt::join(texts, separator));
  };
  const auto answer = [&] {
    switch (name) {
    case CL_FINDINGS_COUNT_MPPASIM: return Info::of<cl_ulong>(findings.size());
    case CL_FINDINGS_TEXT_MPPASIM: return Info::text(joined(results::diagnosticText, ""));
    case CL_FINDINGS_JSON_MPPASIM: return Info::text('[' + joined(results::findingJson, ",") + ']');
    default: failUnknownQuery(name);
    }
  };
  answer().deliver(capacity, value, size);
}

} // namespace mppasim::api
