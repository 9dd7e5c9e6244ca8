// Kalray's names, and the exercises, in an installation that has been moved.
#include "device_sim/trace/file/database.h"
#include "tests/tools/kalray/installation.h"

namespace mppasim::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Toolchain = Installation;

constexpr const char* includeLine = "include $(K1_TOOLCHAIN_DIR)/share/make/Makefile.opencl\n";

TEST_F(Toolchain, BuildsWhatAMakefileNamesAndNoMore) {
  std::filesystem::create_directories(folder / "project/output/bin");
  writeFile(folder / "project/output/bin/notes.txt", "the user's own");
  writeFile(folder / "project/host.c", std::string("#include <CL/opencl.h>\n") + hostProgram);
  writeFile(folder / "project/base.h", "#define BASE 40\n");
  writeFile(folder / "shared.c", "#include \"base.h\"\n#include <math.h>\n"
                                 "int number(void) { return BASE + lround(EXTRA); }\n");
  writeFile(folder / "project/b.cpp", R"(
    #define __CL_ENABLE_EXCEPTIONS
    #include <CL/cl.hpp>
    #include <cstdio>
    extern "C" int number();
    int main() {
      const cl::Context context(CL_DEVICE_TYPE_ACCELERATOR);
      const char source[] = "__kernel void k(__global void* p, int n) { *(int*)p = n + sqrtf(4); }";
      cl::Program program(context, cl::Program::Sources(1, std::make_pair(source, sizeof source - 1)));
      program.build();
      cl::CommandQueue queue(context);
      cl::Buffer buffer(context, CL_MEM_READ_WRITE, sizeof(int));
      cl::make_kernel<cl::Buffer, int>(program, "k")(cl::EnqueueArgs(queue, 1), buffer, number());
      int result = 0;
      queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof result, &result);
      std::printf("%s %d", WORDS, result);
    })");
  writeFile(folder / "project/Makefile",
            std::string(R"(
host-bin := a b
host-cflags := -std=gnu99 -Wall -Wstrict-prototypes -Werror
a-srcs := host.c
b-srcs := b.cpp ../shared.c
b-cflags := -I. -DEXTRA=1 -DWORDS='"one, two"'
b-cppflags := -O0 -g0 -std=c++11 -Werror
)") + includeLine +
                "run_hw: all\n\t@$(BIN_DIR)/a\n"
                "run_sim: all\n\t@$(K1_TOOLCHAIN_DIR)/bin/k1-pciesim-runner $(BIN_DIR)/b\n");
  const auto make = [&](Words words, const Words& variables = {}) {
    words.insert(words.begin(), {"make", "--no-print-directory", "-C", "project"});
    return succeed(words, variables);
  };

  EXPECT_EQ(make({"-j2"}).err, "");
  EXPECT_EQ(make({"run_hw"}).out, "mppasim mppa256-k1 8192");
  EXPECT_EQ(make({"run_hw"}, {"MPPASIM_DEVICE=mppa256", "MPPASIM_SET=page_size=1K"}).out,
            "mppasim mppa256 1024");
  const Outcome simulated = make({"run_sim"});
  EXPECT_EQ(simulated.out, "one, two 43");
  EXPECT_THAT(simulated.err, HasSubstr("1 launch on mppa256-k1"));

  const std::string afterHeader = make({"--what-if=base.h"}).out;
  EXPECT_THAT(afterHeader, ContainsRegex("^  CC [^\n]*shared.c.o\n  LD [^\n]*/b\n$"));
  EXPECT_THAT(make({"a", "a-cflags=-O1"}).out, HasSubstr("host.c.o"));
  make({"clean"});
  EXPECT_EQ(succeed({"find", "project/output", "-type", "f"}).out,
            "project/output/bin/notes.txt\n");
}

TEST_F(Toolchain, NamesWhatAMakefileLacks) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "host-bin names no program"},
      {"host-bin := a\n", "a-srcs is empty"},
      {"host-bin := a\r\na-srcs := a.f90\r\n", "'a.f90' is neither C nor C++"},
      {"host-bin := a\na-srcs := gone.c\n", "gone.c"},
  };
  for (const auto& [text, reason] : cases) {
    writeFile(folder / "Makefile", std::string(text) + includeLine);
    const Outcome outcome = run({"make"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(reason));
  }
}

TEST_F(Toolchain, PkgConfigGivesFlagsThatFindTheDevice) {
  writeFile(folder / "host.c", hostProgram);
  writeFile(folder / "Makefile", "config := $(K1_TOOLCHAIN_DIR)/bin/k1-pkg-config\n"
                                 "CFLAGS := -Wall -Werror $(shell $(config) --cflags opencl)\n"
                                 "LDLIBS := $(shell $(config) --libs opencl)\n");
  EXPECT_EQ(succeed({"make", "host"}).err, "");
  EXPECT_EQ(succeed({folder / "host"}).out, "mppasim mppa256-k1 8192");

  const Outcome unknown = run({bin("k1-pkg-config"), "--libs", "mppaipc"});
  EXPECT_EQ(unknown.status, 1);
  EXPECT_THAT(unknown.err, HasSubstr("unknown package 'mppaipc'"));
}

TEST_F(Toolchain, RunsTheExercises) {
  std::filesystem::copy(prefix + "/share/mppasim/exercises", folder.path());
  succeed({"make", "all"});
  const auto program = [&](const std::string& name) { return folder / ("output/bin/" + name); };
  const auto check = [&](const std::string& name) {
    return run({bin("mppasim"), "check", "--device", "mppa256-k1", "--", program(name)});
  };

  for (const char* name : {"vector_add", "in_order", "fixed_with_finish", "fixed_with_events"}) {
    EXPECT_EQ(succeed({program(name)}).out, "262144 of 262144 sums are right\n");
    EXPECT_THAT(check(name).err, HasSubstr("no defects found")) << name;
  }
  // Each of the 256 pages of three vectors is fetched once.
  EXPECT_THAT(succeed({"make", "run_sim", "ARGS=--one-unit"}).err,
              ContainsRegex("vector_add +1 .* 768 +8.00 MiB +1 "));

  const Outcome race = check("out_of_order");
  EXPECT_EQ(race.status, 1);
  EXPECT_THAT(race.err, HasSubstr("error: command-race in kernel 'vector_add'"));
  EXPECT_THAT(race.err,
              ContainsRegex("put the event of [^\n]*command 1 [^\n]*list of [^\n]*command 2"));

  succeed({"make", "run_hw_trace", "PROGRAM=overlap"});
  const trace::Database trace(folder / "opencl.trace", trace::Database::Mode::Read);
  EXPECT_EQ(trace.number("SELECT count(DISTINCT unit) FROM launch_unit "
                         "WHERE start_ns = (SELECT min(start_ns) FROM launch_unit)"),
            16U);
  EXPECT_EQ(trace.number("SELECT count(DISTINCT launch) FROM launch_unit "
                         "WHERE start_ns = (SELECT min(start_ns) FROM launch_unit)"),
            7U);
}

} // namespace
} // namespace mppasim::test
