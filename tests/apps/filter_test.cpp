#include "tests/apps/app_fixture.h"

#include <fmt/format.h>
#include <sndfile.h>

#include <cmath>
#include <numbers>

namespace mppasim::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

using Samples = std::vector<double>;

constexpr int sampleRate = 22050;
constexpr int floatWav = SF_FORMAT_WAV | SF_FORMAT_FLOAT;
constexpr int shortWav = SF_FORMAT_WAV | SF_FORMAT_PCM_16;

/// Samples are interleaved, and unscaled: 16-bit ones go from -32768 to 32767.
struct Sound {
  Samples samples;
  int channels = 1;
  int format = floatWav;
};

void writeSound(const std::string& path, const Sound& sound) {
  SF_INFO info{.samplerate = sampleRate, .channels = sound.channels, .format = sound.format};
  SNDFILE* file = sf_open(path.c_str(), SFM_WRITE, &info);
  sf_command(file, SFC_SET_NORM_DOUBLE, nullptr, SF_FALSE);
  EXPECT_EQ(sf_write_double(file, sound.samples.data(), std::ssize(sound.samples)),
            std::ssize(sound.samples));
  sf_close(file);
}

Sound readSound(const std::string& path) {
  SF_INFO info{};
  SNDFILE* file = sf_open(path.c_str(), SFM_READ, &info);
  EXPECT_EQ(info.samplerate, sampleRate);
  Sound sound{Samples(info.frames * info.channels), info.channels, info.format};
  sf_command(file, SFC_SET_NORM_DOUBLE, nullptr, SF_FALSE);
  sf_read_double(file, sound.samples.data(), std::ssize(sound.samples));
  sf_close(file);
  return sound;
}

Sound impulse(std::size_t frames) {
  Sound sound{Samples(frames)};
  sound.samples[0] = 1;
  return sound;
}

class Filters : public PlatformTest {
protected:
  /// Runs both kernels, of which the tuned one writes the result.
  Sound filter(const Words& command, const Sound& input) {
    writeSound(folder_ / "in.wav", input);
    succeed(command + Words{"--kernel", "both", "-i", "in.wav", "-o", "out.wav"});
    return readSound(folder_ / "out.wav");
  }
};

INSTANTIATE_TEST_SUITE_P(On, Filters, platforms(), platformName);

using SoundFiles = AppTest;

/// One frame of 16-bit WAVE_FORMAT_EXTENSIBLE, as Microsoft's documentation lays it out.
std::string waveWithMask(unsigned channels, std::uint32_t mask) {
  const auto bytes = [](std::uint32_t value, std::size_t size) {
    return std::string(reinterpret_cast<const char*>(&value), size);
  };
  const std::string pcm("\x01\0\0\0\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71", 16);
  const unsigned frame = 2 * channels;
  const std::string wave =
      "WAVEfmt " + bytes(40, 4) + bytes(0xFFFE, 2) + bytes(channels, 2) + bytes(sampleRate, 4) +
      bytes(sampleRate * frame, 4) + bytes(frame, 2) + bytes(16, 2) + bytes(22, 2) + bytes(16, 2) +
      bytes(mask, 4) + pcm + "LIST" + bytes(18, 4) + "INFOINAM" + bytes(6, 4) +
      std::string("Dawn\0\0", 6) + "data" + bytes(frame, 4) + std::string(frame, '\0');
  return "RIFF" + bytes(wave.size(), 4) + wave;
}

TEST_F(SoundFiles, KeepTheirChannelMaskAndTags) {
  // Neither is the mask that libsndfile would choose: 5.1 with side speakers, and two rear ones.
  for (const auto& [channels, mask] : {std::pair(6U, 0x60FU), {2U, 0x30U}}) {
    const std::string input = waveWithMask(channels, mask);
    write("in.wav", input);
    for (const Words& command : {Words{"fir"}, Words{"iir", "--float"}}) {
      succeed(command + Words{"-i", "in.wav", "-o", "out.wav"});
      const std::string output = read("out.wav");
      EXPECT_EQ(output.substr(20, 4), input.substr(20, 4)) << "the format and the channels";
      EXPECT_EQ(output.substr(40, 4), input.substr(40, 4)) << "the mask";
      EXPECT_THAT(output, testing::HasSubstr("Dawn"));
    }
  }
}

TEST_F(SoundFiles, ALayoutThatIsLostGetsAWarning) {
  write("in.wav", waveWithMask(6, 0x60F));
  EXPECT_THAT(runProcess(invocation({"fir", "-i", "in.wav", "-o", "out.flac"})).err,
              testing::HasSubstr("out.flac won't say which speaker"));
}

TEST_F(SoundFiles, ADashIsNoFileName) {
  expectFailure({"fir", "--frames", "1", "-o", "-"}, "the output - is standard output");
}

TEST_P(Filters, FirAnswersAnImpulseWithItsTaps) {
  Samples expected;
  std::string taps;
  for (int k = 1; k <= 1100; ++k) { // More than the tuned kernel takes at once.
    expected.push_back(k);
    taps += fmt::format("{}\n", k);
  }
  expected.resize(2500);
  write("taps", taps);
  for (const char* block : {"2500", "37"})
    EXPECT_EQ(filter({"fir", "--taps", "taps", "--block", block}, impulse(2500)).samples, expected);
}

TEST_P(Filters, FirKeepsChannelsApartAndClipsIntegers) {
  write("taps", "1 1\n");
  const Sound input{{1, -32768, 2, -1, 32767, 0, 0, 7}, 2, shortWav};
  const Sound output = filter({"fir", "--taps", "taps", "--block", "1"}, input);
  EXPECT_EQ(output.samples, (Samples{1, -32768, 3, -32768, 32767, -1, 32767, 7}));
  EXPECT_EQ(output.channels, 2);
  EXPECT_EQ(output.format, shortWav);
}

TEST_P(Filters, FirLowPassKeepsOnlyTheLowTone) {
  constexpr int delay = 50;
  const auto low = [](int n) { return std::sin(0.1 * std::numbers::pi * n) / 2; };
  Sound input;
  for (int n = 0; n < 400; ++n)
    input.samples.push_back(low(n) + (std::sin(0.5 * std::numbers::pi * n) / 2));
  const Sound output = filter({"fir", "--tap-count", "101", "--cutoff", "0.3"}, input);
  for (int n = 2 * delay; n < 400; ++n)
    ASSERT_NEAR(output.samples.at(n), low(n - delay), 0.003) << n;
}

TEST_P(Filters, IirHasTheImpulseResponseOfItsEquation) {
  // The second section has the poles 0.99 exp(+-0.3i), and the third is it delayed.
  constexpr double radius = 0.99;
  constexpr double angle = 0.3;
  const double e1 = -2 * radius * std::cos(angle);
  write("bank", fmt::format("0.25\n2 -0.5\n1 0 {0} {1}\n0 3 {0} {1}\n", e1, radius * radius));
  const auto ringing = [&](int n) {
    return std::pow(radius, n) * std::sin((n + 1) * angle) / std::sin(angle);
  };
  Samples expected;
  for (int n = 0; n < 700; ++n)
    expected.push_back((n == 0 ? 0.25 : 0) + (2 * std::pow(0.5, n)) + ringing(n) +
                       (3 * ringing(n - 1)));
  for (const char* block : {"700", "13"})
    EXPECT_THAT(filter({"iir", "--sections", "bank", "--block", block}, impulse(700)).samples,
                Pointwise(DoubleNear(1e-4), expected));
}

TEST_P(Filters, IirGivesEachChannelItsOwnBankOfAnySize) {
  std::string many;
  for (int i = 0; i < 300; ++i) // More than the tuned kernel takes at once.
    many += "1 -0.5\n";
  write("many", many);
  write("gain", "2\n");
  const Sound input{{1, 1, 0, 2, 0, 3}, 2};
  EXPECT_EQ(filter({"iir", "--sections", "many", "gain", "--block", "2"}, input).samples,
            (Samples{300, 2, 150, 4, 75, 6}));
}

TEST_P(Filters, IirStaysPreciseWithPolesNextToOne) {
  // A double pole at p, with unit gain. Rounding e1 and e2 to floats would change that by tenths.
  constexpr double p = 0.9995;
  write("bank", fmt::format("{} 0 {} {}\n", (1 - p) * (1 - p), -2 * p, p * p));
  const Sound output = filter({"iir", "--sections", "bank"}, {Samples(10001, 1)});
  EXPECT_NEAR(output.samples.at(9999), 1 - (std::pow(p, 10000) * (1 + 10000 * (1 - p))), 1e-4);
}

using FilterInput = AppTest;

TEST_F(FilterInput, ConvertsBetweenEncodingsExactly) {
  write("taps", "1");
  const Samples samples = {-32768, -1, 0, 1, 32767};
  writeSound(folder_ / "in.wav", {samples, 1, shortWav});
  succeed({"fir", "--taps", "taps", "-i", "in.wav", "-o", "out.FLAC"});
  EXPECT_EQ(readSound(folder_ / "out.FLAC").samples, samples);
  EXPECT_EQ(readSound(folder_ / "out.FLAC").format, SF_FORMAT_FLAC | SF_FORMAT_PCM_16);
  succeed({"fir", "--taps", "taps", "-i", "out.FLAC", "-o", "out.wav", "--float"});
  EXPECT_EQ(readSound(folder_ / "out.wav").samples,
            (Samples{-1, -0x1p-15, 0, 0x1p-15, 1 - 0x1p-15}));
}

TEST_F(FilterInput, WarnsOfASoundThatIsCutShort) {
  const auto warnings = [&] { return runProcess(invocation({"fir", "-i", "in.wav"})).err; };
  writeSound(folder_ / "in.wav", impulse(100));
  EXPECT_THAT(warnings(), testing::Not(testing::HasSubstr("warning")));
  write("in.wav", read("in.wav").substr(0, 300));
  EXPECT_THAT(warnings(), testing::HasSubstr("in.wav is shorter than its header says"));
}

TEST_F(FilterInput, AFailedSelfCheckKeepsTheOutput) {
  write("out.wav", "precious");
  for (const char* app : {"fir", "iir"})
    expectFailure({app, "--frames", "100", "--tolerance", "0", "-o", "out.wav"},
                  "self-check failed", 1);
}

TEST_F(FilterInput, RefusesBadInputAndKeepsTheOutput) {
  write("out.wav", "precious");
  write("unstable", "1 0 -2 1\n");
  write("swapped", "e,f\n0.5,0.25\n");
  write("three", "1 2 3\n");
  write("column", "1\n0.5\n");
  writeSound(folder_ / "nan.wav", {{0, 0, 0, std::nan("")}});
  const Words fir = {"fir", "-o", "out.wav"};
  const Words iir = {"iir", "-o", "out.wav"};
  expectFailure(fir + Words{"-i", "three"}, "cannot read three as sound");
  expectFailure(fir + Words{"-i", "nan.wav", "--block", "2"}, "frame 3 holds the sample nan");
  expectFailure(fir + Words{"--taps", "nan.wav"}, "not a text file");
  expectFailure(fir + Words{"--tap-count", "0"}, "--tap-count");
  expectFailure(fir + Words{"-i", "nan.wav", "--frames", "9"}, "excludes");
  expectFailure({"fir", "--taps", "three", "-o", "three"}, "would replace the input");
  expectFailure(iir + Words{"-s", "unstable"}, "unstable:1: the section is unstable");
  expectFailure(iir + Words{"-s", "swapped"}, "must be in the order f, e");
  expectFailure(iir + Words{"-s", "three"}, "three:1: found 3 numbers");
  expectFailure(iir + Words{"-s", "column"}, "column:2: a single number is c0");
  expectFailure(iir + Words{"-s", "three", "three"}, "2 files for 16 channels");
}

} // namespace
} // namespace mppasim::test
