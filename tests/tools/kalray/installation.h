// A fixture that installs the build, and then moves the installation.
#pragma once

#include "tests/support/process.h"

#include <gmock/gmock.h>

namespace mppasim::test {

class Installation : public testing::Test {
protected:
  using Words = std::vector<std::string>;

  void SetUp() override {
    // A component keeps parallel tests from overwriting the manifest of a real installation.
    ASSERT_EQ(run({CMAKE, "--install", BUILD_FOLDER, "--prefix", "first place", "--component",
                   "Unspecified"})
                  .status,
              0);
    std::filesystem::rename(folder / "first place", prefix);
  }

  /// In `folder`, with only what a user of Kalray's toolchain would set.
  [[nodiscard]] Outcome run(const Words& words, Words variables = {}) const {
    std::string forMake;
    for (const char letter : prefix)
      forMake += letter == ' ' ? "\\ " : std::string(1, letter);
    variables.push_back("K1_TOOLCHAIN_DIR=" + forMake);
    variables.push_back("KALRAY_TOOLCHAIN_DIR=" + forMake);
    return runProcess({words, variables, folder.path()});
  }

  /// Fails the test, with what the program said, unless it succeeds.
  Outcome succeed(const Words& words, const Words& variables = {}) const {
    Outcome outcome = run(words, variables);
    EXPECT_EQ(outcome.status, 0) << testing::PrintToString(words) << outcome.out << outcome.err;
    return outcome;
  }

  [[nodiscard]] std::string bin(const std::string& name) const { return prefix + "/bin/" + name; }

  ScratchFolder folder;
  const std::string prefix = folder / "moved prefix";
};

/// Prints the first platform's name, its accelerator's and the page size. It is C and C++.
constexpr const char* hostProgram = R"(
  #include <CL/cl_kalray.h>
  #include <stdio.h>
  int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    char names[2][64];
    cl_uint page;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetPlatformInfo(platform, CL_PLATFORM_NAME, 64, names[0], NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &device, NULL) ||
        clGetDeviceInfo(device, CL_DEVICE_NAME, 64, names[1], NULL) ||
        clGetMPPAInfo(device, CL_MPPA_PAGE_SIZE_KALRAY, sizeof page, &page, NULL))
      return 1;
    return printf("%s %s %u", names[0], names[1], page) < 0;
  }
)";

} // namespace mppasim::test
