#include "apps/common/audio.h"

#include "apps/common/error.h"
#include "apps/common/text.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace mppasim::apps {
namespace {

int containerFor(const std::string& path, const SF_INFO& like, bool hasLayout) {
  const std::string name = lowerCase(path);
  if (name.ends_with(".flac"))
    return SF_FORMAT_FLAC;
  if (name.ends_with(".aiff") || name.ends_with(".aif"))
    return SF_FORMAT_AIFF;
  if (name.ends_with(".mp3") || name.ends_with(".ogg"))
    throw Error("cannot write {}: the output can be WAV, FLAC or AIFF", path);
  // WAV counts bytes in 32 bits, and a sample takes up to 8.
  constexpr sf_count_t safeSamples = 500'000'000;
  if (like.frames > safeSamples / like.channels)
    return SF_FORMAT_RF64;
  return hasLayout ? SF_FORMAT_WAVEX : SF_FORMAT_WAV;
}

int integerBitsOf(int encoding) {
  switch (encoding) {
  case SF_FORMAT_PCM_S8:
  case SF_FORMAT_PCM_U8: return 8;
  case SF_FORMAT_PCM_16: return 16;
  case SF_FORMAT_PCM_24: return 24;
  case SF_FORMAT_PCM_32: return 32;
  default: return 0;
  }
}

bool isFloat(int encoding) { return encoding == SF_FORMAT_FLOAT || encoding == SF_FORMAT_DOUBLE; }

/// libsndfile reads a file that is shorter than its header says, and tells only its log.
bool isCutShort(SNDFILE* sound) {
  std::array<char, 4096> log{};
  sf_command(sound, SFC_GET_LOG_INFO, log.data(), log.size() - 1);
  return std::ranges::any_of(splitWords(log.data(), "\n"), [](const std::string& line) {
    const std::string_view entry = trimmed(line);
    return (entry.starts_with("data") || entry.starts_with("SSND")) &&
           entry.find("should be") != std::string_view::npos;
  });
}

/// The speaker of each channel, which is a WAV file's channel mask. Empty if the file doesn't say.
std::vector<int> speakersOf(SNDFILE* sound, int channels) {
  std::vector<int> speakers(channels);
  if (sound == nullptr || sf_command(sound, SFC_GET_CHANNEL_MAP_INFO, speakers.data(),
                                     channels * sizeof(int)) == SF_FALSE)
    speakers.clear();
  return speakers;
}

template <typename Chunk>
void copyChunk(SNDFILE* from, int get, SNDFILE* to, int set) {
  const auto chunk = std::make_unique<Chunk>();
  if (sf_command(from, get, chunk.get(), sizeof(Chunk)) == SF_TRUE)
    sf_command(to, set, chunk.get(), sizeof(Chunk));
}

/// A filter moves no sample, so what refers to positions stays true.
void copyTagsAndMarkers(SNDFILE* from, SNDFILE* to) {
  for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag)
    if (const char* text = sf_get_string(from, tag); text != nullptr && tag != SF_STR_SOFTWARE)
      sf_set_string(to, tag, text);
  copyChunk<SF_BROADCAST_INFO>(from, SFC_GET_BROADCAST_INFO, to, SFC_SET_BROADCAST_INFO);
  copyChunk<SF_CUES>(from, SFC_GET_CUE, to, SFC_SET_CUE);
  copyChunk<SF_INSTRUMENT>(from, SFC_GET_INSTRUMENT, to, SFC_SET_INSTRUMENT);
}

} // namespace

AudioReader::AudioReader(const std::string& path)
    : path_(path), file_(openInput(path)),
      sound_(sf_open_fd(file_.get(), SFM_READ, &info_, SF_FALSE)) {
  if (!sound_)
    throw Error("cannot read {} as sound: {}", path, sf_strerror(nullptr));
  if (isCutShort(sound_.get()))
    fmt::print(stderr, "warning: {} is shorter than its header says\n", path);
}

AudioBlock AudioReader::read(std::size_t frames) {
  const auto channels = static_cast<std::size_t>(info_.channels);
  std::vector<float> interleaved(frames * channels);
  frames = sf_readf_float(sound_.get(), interleaved.data(), static_cast<sf_count_t>(frames));
  if (sf_error(sound_.get()) != SF_ERR_NO_ERROR)
    throw Error("cannot read {}: {}", path_, sf_strerror(sound_.get()));

  AudioBlock block{channels, frames, std::vector<float>(channels * frames)};
  for (std::size_t frame = 0; frame < frames; ++frame)
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const float sample = interleaved[(frame * channels) + channel];
      if (!std::isfinite(sample))
        throw Error("{}: frame {} holds the sample {}", path_, position_ + frame, sample);
      block.samples[(channel * frames) + frame] = sample;
    }
  position_ += frames;
  return block;
}

AudioWriter::AudioWriter(const std::string& path, const std::vector<std::string>& inputs,
                         SF_INFO like, SNDFILE* source)
    : path_(path), file_(path, inputs) {
  std::vector<int> speakers = speakersOf(source, like.channels);
  const bool isAmbisonic = source != nullptr && sf_command(source, SFC_WAVEX_GET_AMBISONIC, nullptr,
                                                           0) == SF_AMBISONIC_B_FORMAT;
  // libsndfile can't write a mask that leaves channels out, and would make up another.
  const bool placesAll =
      !speakers.empty() && std::ranges::count(speakers, SF_CHANNEL_MAP_INVALID) == 0;
  const int container = containerFor(path, like, placesAll || isAmbisonic);
  int encoding = like.format & SF_FORMAT_SUBMASK;
  like.format = container | encoding;
  if ((integerBitsOf(encoding) == 0 && !isFloat(encoding)) || sf_format_check(&like) == SF_FALSE) {
    encoding = SF_FORMAT_PCM_24;
    like.format = container | encoding;
  }
  integerBits_ = integerBitsOf(encoding);
  sound_.reset(sf_open_fd(file_.file().get(), SFM_WRITE, &like, SF_FALSE));
  if (!sound_)
    throw Error("cannot write {} channels at {} Hz to {}: {}", like.channels, like.samplerate, path,
                sf_strerror(nullptr));
  // The chunk holds the time of day, which would make equal results differ.
  sf_command(sound_.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
  // libsndfile would scale by 2^(bits - 1) - 1, though it divides by 2^(bits - 1) when it reads.
  sf_command(sound_.get(), SFC_SET_NORM_DOUBLE, nullptr, SF_FALSE);
  if (source == nullptr)
    return;

  copyTagsAndMarkers(source, sound_.get());
  bool keepsLayout = speakers.empty();
  if (isAmbisonic)
    keepsLayout = sf_command(sound_.get(), SFC_WAVEX_SET_AMBISONIC, nullptr,
                             SF_AMBISONIC_B_FORMAT) == SF_AMBISONIC_B_FORMAT;
  else if (placesAll)
    keepsLayout = sf_command(sound_.get(), SFC_SET_CHANNEL_MAP_INFO, speakers.data(),
                             like.channels * sizeof(int)) == SF_TRUE;
  if (!keepsLayout)
    fmt::print(stderr,
               "warning: {} won't say which speaker each channel is for, as the input does\n",
               path);
}

double AudioWriter::encode(float sample) {
  if (integerBits_ == 0)
    return sample;
  const double fullScale = std::ldexp(1, integerBits_ - 1);
  const double rounded = std::nearbyint(sample * fullScale);
  const double limited = std::clamp(rounded, -fullScale, fullScale - 1);
  if (limited != rounded)
    ++clipped_;
  return limited;
}

void AudioWriter::write(const AudioBlock& block) {
  std::vector<double> interleaved;
  interleaved.reserve(block.samples.size());
  for (std::size_t frame = 0; frame < block.frames; ++frame)
    for (std::size_t channel = 0; channel < block.channels; ++channel)
      interleaved.push_back(encode(block.channel(channel)[frame]));
  const auto frames = static_cast<sf_count_t>(block.frames);
  if (sf_writef_double(sound_.get(), interleaved.data(), frames) != frames)
    throw Error("cannot write {}: {}", path_, sf_strerror(sound_.get()));
}

void AudioWriter::commit() {
  if (const int error = sf_close(sound_.release()); error != SF_ERR_NO_ERROR)
    throw Error("cannot write {}: {}", path_, sf_error_number(error));
  file_.commit();
  if (clipped_ > 0)
    fmt::print(stderr, "warning: {} samples of {} were clipped; --float keeps them in a WAV file\n",
               clipped_, path_);
}

} // namespace mppasim::apps
