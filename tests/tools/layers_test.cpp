#include "tests/support/process.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace mppasim {
namespace {

/// Runs tools/check_layers.sh on a tree whose only file has the one include.
test::Outcome checkInclude(const std::string& file, const std::string& header) {
  const test::ScratchFolder tree;
  for (const char* folder : {"apps", "device_sim", "kernels", "runtime", "tools"})
    std::filesystem::create_directory(tree / folder);
  std::filesystem::create_directories((tree.path() / file).parent_path());
  test::writeFile(tree / file, "#include \"" + header + "\"\n");
  return test::runProcess({{CHECK_LAYERS, tree.path()}});
}

TEST(Layers, AnIncludeOfALowerLayerPasses) {
  EXPECT_EQ(checkInclude("device_sim/exec/a.cpp", "device_sim/model/b.h").status, 0);
}

TEST(Layers, AnyOtherFailsAndIsNamed) {
  for (const auto& [file, header] : {std::pair("device_sim/model/a.cpp", "device_sim/exec/b.h"),
                                     {"device_sim/model/a.h", "llvm/IR/Module.h"},
                                     {"device_sim/model/a.h", "../exec/b.h"},
                                     {"runtime/core/a.cpp", "device_sim/check/checker.h"},
                                     {"tools/mppasim/launch/a.cpp", "tools/mppasim/sweep/b.h"},
                                     {"device_sim/unlisted/a.cpp", "vector"}}) {
    const test::Outcome outcome = checkInclude(file, header);
    EXPECT_NE(outcome.status, 0) << file << ' ' << header;
    EXPECT_THAT(outcome.out, testing::StartsWith(std::string(file) + ":1: "));
  }
}

} // namespace
} // namespace mppasim
