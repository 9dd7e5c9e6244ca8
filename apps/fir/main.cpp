#include "apps/common/error.h"
#include "apps/common/numbers.h"
#include "apps/fir/fir_filter.h"

#include <fmt/format.h>

namespace mppasim::apps::fir {
namespace {

struct Options {
  FilterOptions filter{.frames = 1 << 18, .channels = 2, .tolerance = 1e-4};
  std::string tapsFile;
  std::size_t tapCount = 63;
  double cutoff = 0.25;
  bool streams = false;
};

void run(const Options& options) {
  if (options.streams) {
    options.filter.api.requireOpenCl2("--stream");
    if (options.filter.variants.name != "tuned")
      throw Error("--stream has only a tuned kernel");
  }
  const std::vector<double> taps = options.tapsFile.empty()
                                       ? lowPassTaps(options.tapCount, options.cutoff)
                                       : readList(options.tapsFile);
  FilterJob job(options.filter);
  job.run({
      .description = fmt::format("{} taps", taps.size()),
      .files = {options.tapsFile},
      .makeDeviceFilter =
          [&](Variant& variant) {
            return makeDeviceFilter(variant, taps, job.channels(), options.streams);
          },
      .makeReference = [&](std::size_t) { return makeReference(taps); },
  });
}

void define(Command command, Options& options) {
  const Option file = command.file("-t,--taps", options.tapsFile,
                                   "The impulse response, as text; without it, a low-pass filter");
  command.count("--tap-count", options.tapCount, 1, 1 << 24, "Length of the low-pass filter")
      .excludes(file);
  command
      .number("--cutoff", options.cutoff, 1e-6, 1,
              "Its edge, as a fraction of half the sample rate")
      .excludes(file);
  options.filter.addTo(command);
  command.flag("--stream", options.streams,
               "Under --api 2.0, keep one kernel running and feed it through shared memory");
  command.footer("Example: fir --taps taps.txt -i in.wav -o out.wav");
  command.action([&] { run(options); });
}

} // namespace
} // namespace mppasim::apps::fir

int main(int argc, char** argv) {
  return mppasim::apps::runApp("fir",
                               "Applies a finite impulse response filter to sound, with OpenCL.",
                               argc, argv, mppasim::apps::fir::define);
}
