#include "apps/common/filter_job.h"

#include "apps/common/error.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace mppasim::apps {
namespace {

constexpr std::size_t maxChannels = 1024; // libsndfile's limit
constexpr std::size_t defaultBlockSamples = 1 << 20;
constexpr std::size_t maxBlockSamples = 1 << 24;
constexpr int generatedRate = 48000;

/// Compares blocks with the reference. Errors are relative to a channel's largest sum so far.
class FilterCheck {
public:
  FilterCheck(const FilterDesign& design, std::size_t channels, double tolerance)
      : tolerance_(tolerance), scales_(channels, quietest) {
    for (std::size_t channel = 0; channel < channels; ++channel)
      references_.push_back(design.makeReference(channel));
  }

  void advance(const AudioBlock& input) {
    expected_.clear();
    for (std::size_t channel = 0; channel < input.channels; ++channel)
      for (const float sample : input.channel(channel)) {
        const ExactSample exact = references_[channel](sample);
        if (exact.magnitude > std::numeric_limits<float>::max())
          throw Error("the filter's output is too large for single precision");
        expected_.push_back(exact.value);
        scales_[channel] = std::max(scales_[channel], exact.magnitude);
      }
  }

  void compare(const AudioBlock& output, const Variant& variant, std::size_t firstFrame) {
    for (std::size_t i = 0; i < expected_.size(); ++i) {
      const std::size_t channel = i / output.frames;
      const double error = std::abs(output.samples[i] - expected_[i]) / scales_[channel];
      if (std::isnan(error) || error > tolerance_)
        throw Mismatch("the {} kernel gives {} for frame {} of channel {}, the host {:.9g}",
                       variant.name(), output.samples[i], firstFrame + (i % output.frames), channel,
                       expected_[i]);
      largestError_ = std::max(largestError_, error);
    }
  }

  [[nodiscard]] double largestError() const { return largestError_; }

private:
  /// Devices may flush smaller values to zero.
  static constexpr double quietest = 1e-30;

  double tolerance_;
  std::vector<ReferenceFilter> references_;
  std::vector<double> scales_;
  std::vector<double> expected_;
  double largestError_ = 0;
};

} // namespace

void FilterOptions::addTo(Command command) {
  const Option file = command.file("-i,--input", input, "Sound to filter; without it, noise");
  command.file("-o,--output", output, "Where to write the result, as WAV, FLAC or AIFF");
  command.flag("--float", floatOutput, "Write 32-bit floats instead of the input's encoding");
  command.count("--frames", frames, 1, std::size_t{1} << 40, "Length of the noise").excludes(file);
  command.count("--channels", channels, 1, maxChannels, "Channels of the noise").excludes(file);
  command.count("--block", blockFrames, 0, maxBlockSamples,
                "Frames for each launch; 0 is 2^20 samples over all channels");
  command.number("--tolerance", tolerance, 0, 1, "Relative error that the self-check allows");
  variants.addTo(command);
  api.addTo(command);
}

FilterJob::FilterJob(FilterOptions options) : options_(std::move(options)) {
  if (options_.input.empty())
    info_ = {.frames = static_cast<sf_count_t>(options_.frames),
             .samplerate = generatedRate,
             .channels = static_cast<int>(options_.channels),
             .format = SF_FORMAT_FLOAT};
  else
    info_ = reader_.emplace(options_.input).info();
  if (options_.floatOutput)
    info_.format = SF_FORMAT_FLOAT;

  if (options_.blockFrames == 0)
    options_.blockFrames = defaultBlockSamples / channels();
  if (options_.blockFrames > maxBlockSamples / channels())
    throw Error("with {} channels, --block can be at most {}", channels(),
                maxBlockSamples / channels());
}

AudioBlock FilterJob::nextBlock() {
  if (reader_)
    return reader_->read(options_.blockFrames);
  const std::size_t frames = std::min(options_.blockFrames, options_.frames - framesDone_);
  AudioBlock block{channels(), frames, std::vector<float>(channels() * frames)};
  // Frame by frame, so that the noise doesn't depend on the size of the blocks.
  for (std::size_t frame = 0; frame < frames; ++frame)
    for (std::size_t channel = 0; channel < channels(); ++channel)
      block.samples[(channel * frames) + frame] = static_cast<float>(random_.uniform(-0.5, 0.5));
  return block;
}

void FilterJob::run(const FilterDesign& design) {
  std::optional<AudioWriter> writer;
  if (!options_.output.empty()) {
    std::vector<std::string> inputs = design.files;
    inputs.push_back(options_.input);
    writer.emplace(options_.output, inputs, info_, reader_ ? reader_->sound() : nullptr);
  }

  const Device device = options_.api.openDevice();
  std::vector<Variant> variants = options_.variants.on(device);
  std::vector<std::unique_ptr<DeviceFilter>> filters;
  filters.reserve(variants.size());
  for (Variant& variant : variants)
    filters.push_back(design.makeDeviceFilter(variant));

  FilterCheck check(design, channels(), options_.tolerance);
  for (AudioBlock input = nextBlock(); input.frames > 0; input = nextBlock()) {
    check.advance(input);
    AudioBlock output;
    for (std::size_t i = 0; i < filters.size(); ++i) {
      output = filters[i]->process(input);
      check.compare(output, variants[i], framesDone_);
    }
    if (writer)
      writer->write(output);
    framesDone_ += input.frames;
  }
  for (const std::unique_ptr<DeviceFilter>& filter : filters)
    filter->finish();
  if (writer)
    writer->commit();

  fmt::print("filtered {} frames of {} channel{} with {}\n", framesDone_, channels(),
             channels() == 1 ? "" : "s", design.description);
  fmt::print("self-check passed: relative error at most {:.1e} against double precision\n",
             check.largestError());
  printTimes(variants);
}

} // namespace mppasim::apps
