#include "tests/apps/app_fixture.h"

#include <map>

namespace mppasim::test {
namespace {

const std::string poclIcd = POCL_ICD;

} // namespace

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Invocation AppTest::invocation(Words command) const {
  command[0] = PROGRAM_FOLDER "/" + command[0];
  if (onPocl_)
    return {command, {"OCL_ICD_VENDORS=" + poclIcd}, folder_.path()};
  return {Words{PROGRAM_FOLDER "/mppasim", "run"} + launcherOptions_ + Words{"--"} + command,
          {},
          folder_.path()};
}

std::string AppTest::succeed(const Words& command) const {
  const Outcome outcome = runProcess(invocation(command));
  EXPECT_EQ(outcome.status, 0) << testing::PrintToString(command) << '\n' << outcome.err;
  return outcome.out;
}

void AppTest::expectFailure(const Words& command, std::string_view cause, int status) const {
  SCOPED_TRACE(testing::PrintToString(command));
  const auto snapshot = [&] {
    std::map<std::string, std::string> files;
    for (const std::string& name : fileNames())
      files[name] = read(name);
    return files;
  };
  const auto before = snapshot();
  const Outcome outcome = runProcess(invocation(command));
  EXPECT_EQ(outcome.status, status);
  EXPECT_THAT(outcome.err, testing::HasSubstr(std::string(cause)));
  EXPECT_EQ(snapshot(), before);
}

void AppTest::write(std::string_view name, std::string_view contents) const {
  writeFile(folder_ / name, contents);
}

std::string AppTest::read(std::string_view name) const { return readFile(folder_ / name); }

std::set<std::string> AppTest::fileNames() const {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder_.path()))
    names.insert(entry.path().filename());
  return names;
}

void PlatformTest::SetUp() {
  onPocl_ = GetParam() == "pocl";
  if (onPocl_ && !std::filesystem::exists(poclIcd))
    GTEST_SKIP() << "PoCL is not installed";
  if (onPocl_ &&
      runProcess(invocation({"fir", "--kernel", "tuned"}))
              .err.find("undefined symbol: _Z21_cl_wait_group_events") != std::string::npos)
    GTEST_SKIP() << "this PoCL, like 6.0, lacks wait_group_events for OpenCL C 1.2";
}

} // namespace mppasim::test
