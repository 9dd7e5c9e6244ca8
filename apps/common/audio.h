// Sound files, read and written a block at a time.
#pragma once

#include "apps/common/files.h"

#include <sndfile.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace mppasim::apps {

/// Samples of full scale 1, one channel after the other.
struct AudioBlock {
  std::size_t channels = 0;
  std::size_t frames = 0;
  std::vector<float> samples;

  [[nodiscard]] std::span<const float> channel(std::size_t index) const {
    return std::span(samples).subspan(index * frames, frames);
  }
};

struct SoundCloser {
  void operator()(SNDFILE* sound) const { sf_close(sound); }
};

class AudioReader {
public:
  explicit AudioReader(const std::string& path);

  [[nodiscard]] const SF_INFO& info() const { return info_; }
  [[nodiscard]] SNDFILE* sound() const { return sound_.get(); }
  /// At most `frames` frames; none at the end.
  AudioBlock read(std::size_t frames);

private:
  std::string path_;
  Descriptor file_;
  SF_INFO info_{};
  std::unique_ptr<SNDFILE, SoundCloser> sound_;
  std::size_t position_ = 0;
};

class AudioWriter {
public:
  /// The extension of `path` picks the container. Rate, channels and encoding follow `like`.
  /// The speakers' positions, the tags and the markers follow `source`, unless that is null.
  AudioWriter(const std::string& path, const std::vector<std::string>& inputs, SF_INFO like,
              SNDFILE* source);

  void write(const AudioBlock& block);
  /// Also warns of clipped samples.
  void commit();

private:
  double encode(float sample);

  std::string path_;
  OutputFile file_;
  std::unique_ptr<SNDFILE, SoundCloser> sound_;
  int integerBits_ = 0; ///< 0 for floating point.
  std::size_t clipped_ = 0;
};

} // namespace mppasim::apps
