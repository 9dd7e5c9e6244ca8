#include "apps/common/command_line.h"
#include "apps/common/files.h"
#include "apps/microbench/experiments.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace mppasim::apps::microbench {
namespace {

struct Options {
  std::string output;
  std::size_t repeats = 5;
};

/// What OpenCL tells outright, as far as a device file can hold it.
void describe(const Stopwatch& watch, DeviceText& file) {
  const auto upTo = [&](std::string_view key, std::uint64_t value, std::uint64_t most) {
    file.queried(key, std::min(value, most));
  };
  file.word("description", "Measured by microbench on " + watch.device().name());
  upTo("compute_units", watch.device().computeUnits(), 1024);
  upTo("max_work_group_size", watch.device().query<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE),
       4096);
  upTo("local_memory", watch.device().query<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE), 64 << 20);
  upTo("global_memory", watch.device().query<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE),
       std::uint64_t{4} << 30);
  upTo("clock_mhz", watch.device().query<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY), 100'000);
}

void run(const Options& options) {
  std::optional<OutputFile> output;
  if (!options.output.empty() && options.output != "-")
    output.emplace(options.output, std::vector<std::string>{});

  const Device device;
  Stopwatch watch(device, options.repeats);
  DeviceText file;
  describe(watch, file);
  const IssueCosts issue = measureCore(watch, file);
  const std::size_t pes = measureDispatch(watch, file, issue);
  const bool storesReachLevel2 = measureMemory(watch, file, issue);
  measureContention(watch, file, pes, storesReachLevel2);

  if (!output)
    return fmt::print("{}", file.text());
  output->commit(file.text());
}

void define(Command command, Options& options) {
  command.file("-o,--output", options.output, "The device file; without it, standard output");
  command.count("--repeats", options.repeats, 1, 1000, "Each time is the median of this many");
  command.footer(
      "Example: microbench -o board.toml && mppasim run --device board.toml -- ./program");
  command.action([&] { run(options); });
}

} // namespace
} // namespace mppasim::apps::microbench

int main(int argc, char** argv) {
  return mppasim::apps::runApp("microbench",
                               "Measures an OpenCL device, and writes a device file for mppasim.",
                               argc, argv, mppasim::apps::microbench::define);
}
