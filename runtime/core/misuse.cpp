#include "runtime/core/misuse.h"

#include "runtime/core/error.h"
#include "runtime/core/kernel.h"
#include "runtime/core/platform.h"
#include "runtime/core/sampler.h"
#include "runtime/core/simulator.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace mppasim::core {
namespace {

using results::FindingKind;

/// Errors that a correct program can meet, such as a source that doesn't compile, are not.
bool isProgramsFault(cl_int code) {
  return (code <= CL_INVALID_VALUE && code != CL_INVALID_BINARY) || code == CL_MEM_COPY_OVERLAP ||
         code == CL_IMAGE_FORMAT_MISMATCH || code == CL_MISALIGNED_SUB_BUFFER_OFFSET ||
         code == CL_PROFILING_INFO_NOT_AVAILABLE;
}

template <typename T>
bool isA(const auto& object) {
  return dynamic_cast<const T*>(&object) != nullptr;
}

std::string_view nounForLeak(const Object& object) {
  if (const auto* memory = dynamic_cast<const Memory*>(&object);
      memory != nullptr && memory->isSvmAllocation())
    return "SVM allocation";
  if (object.hostReferences() == 0)
    return "";
  return isA<Context>(object)   ? "context"
         : isA<Queue>(object)   ? "queue"
         : isA<Memory>(object)  ? "memory object"
         : isA<Sampler>(object) ? "sampler"
         : isA<Program>(object) ? "program"
         : isA<Kernel>(object)  ? "kernel"
         : isA<Event>(object)   ? "event"
                                : "";
}

} // namespace

void reportLeaks(Simulator& simulator) {
  if (!simulator.settings.check.isOn)
    return;
  std::map<std::string_view, std::size_t> counts;
  Object::forEachLive([&](const Object& object) { ++counts[nounForLeak(object)]; });
  counts.erase("");
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [noun, count] : counts)
    parts.push_back(fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s"));
  if (!parts.empty())
    simulator.observers.report(
        {.kind = FindingKind::Leak,
         .message =
             fmt::format("the program ends without having released {}", fmt::join(parts, ", ")),
         .cause = "at-exit",
         .severity = results::Severity::Note});
}

bool reportMisuse(Platform& platform, std::string_view function, cl_int code,
                  std::string_view codeName, const std::exception& error) {
  if (platform.settings().check.isOn && isFailedBuild(code)) {
    platform.simulator().observers.report(
        {.kind = FindingKind::Unchecked,
         .message = fmt::format("a program didn't build: {}", error.what()),
         .cause = "build",
         .severity = results::Severity::Note});
    return true;
  }
  const bool isRefusal = isA<Refusal>(error);
  if (!platform.settings().check.isOn || (!isRefusal && !isProgramsFault(code)))
    return false;
  // Programs find out what a platform offers by asking.
  const bool isProbe = isA<UnknownQuery>(error);
  platform.simulator().observers.reportOnHost(
      {.kind = FindingKind::ApiMisuse,
       .message = fmt::format("{} fails with {}: {}", function, codeName, error.what()),
       .cause = std::string(function),
       .severity = isProbe ? results::Severity::Note : results::Severity::Error});
  return true;
}

} // namespace mppasim::core
