#include "apps/common/error.h"
#include "apps/iir/iir_filter.h"

#include <algorithm>

namespace mppasim::apps::iir {
namespace {

struct Options {
  FilterOptions filter{.frames = 1 << 14, .channels = 16, .tolerance = 1e-3};
  std::vector<std::string> bankFiles;
  std::size_t sectionCount = 32;
};

std::vector<Bank> banksFor(const Options& options, std::size_t channels) {
  if (options.bankFiles.size() > 1 && options.bankFiles.size() != channels)
    throw Error("--sections names {} files for {} channels; give one, or one for each channel",
                options.bankFiles.size(), channels);
  std::vector<Bank> banks;
  banks.reserve(channels);
  for (const std::string& path : options.bankFiles)
    banks.push_back(readBank(path));
  if (banks.empty())
    banks.push_back(resonatorBank(options.sectionCount));
  banks.resize(channels, banks.front());
  return banks;
}

void run(const Options& options) {
  FilterJob job(options.filter);
  const std::vector<Bank> banks = banksFor(options, job.channels());
  std::size_t sections = 0;
  for (const Bank& bank : banks)
    sections = std::max(sections, bank.sections.size());
  job.run({
      .description = fmt::format("{} parallel sections", sections),
      .files = options.bankFiles,
      .makeDeviceFilter = [&](Variant& variant) { return makeDeviceFilter(variant, banks); },
      .makeReference = [&](std::size_t channel) { return makeReference(banks[channel]); },
  });
}

void define(Command command, Options& options) {
  const Option files =
      command.files("-s,--sections", options.bankFiles,
                    "One filter for all channels, or one for each; without it, resonators");
  command.count("--section-count", options.sectionCount, 1, 1 << 16, "Number of resonators")
      .excludes(files);
  options.filter.addTo(command);
  command.footer(R"(The filter is the sum of the rows of its file:
  c0             c0
  f e            f / (1 + e z^-1)
  f1 f2 e1 e2    (f1 + f2 z^-1) / (1 + e1 z^-1 + e2 z^-2)

Example: iir --sections bank.txt -i in.wav -o out.wav)");
  command.action([&] { run(options); });
}

} // namespace
} // namespace mppasim::apps::iir

int main(int argc, char** argv) {
  return mppasim::apps::runApp("iir",
                               "Applies banks of parallel recursive filters to sound, with OpenCL.",
                               argc, argv, mppasim::apps::iir::define);
}
