// The language, the build log, linking, and what the compiler says of each kernel.
#include "device_sim/config/device_file.h"
#include "runtime/compiler/input_limits.h"
#include "tests/runtime/compiler/compiler_fixture.h"

#include <fmt/format.h>

#include <csignal>
#include <future>

namespace mppasim::compiler {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

KernelInfo firstKernel(std::string_view source, std::string_view options = "") {
  return moduleOf(build(source, options))->kernels.at(0);
}

std::shared_ptr<const Module> object(std::string_view source, std::vector<Header> headers = {},
                                     std::string_view options = "") {
  return moduleOf(Compiler(testSettings()).compile(source, options, headers));
}

Result linked(std::vector<std::shared_ptr<const Module>> inputs, std::string_view options = "") {
  return Compiler(testSettings()).link(inputs, options);
}

bool holds(std::string_view condition, std::string_view options = "") {
  return build(fmt::format("#if !({})\n#error no\n#endif\n", condition), options).status ==
         Status::Success;
}

TEST(Language, DefinesTheDevicesMacros) {
  EXPECT_TRUE(holds("__OPENCL_VERSION__ == 300 && __OPENCL_C_VERSION__ == 120"));
  EXPECT_TRUE(holds("__IMAGE_SUPPORT__ == 1 && __ENDIAN_LITTLE__ == 1 && MPPA_PAGE_SIZE == 8192"));
  EXPECT_TRUE(holds("__OPENCL_C_VERSION__ == 110", "-cl-std=CL1.1"));
  EXPECT_TRUE(holds("__OPENCL_C_VERSION__ == 200", "-cl-std=CL2.0"));
  EXPECT_TRUE(holds("__OPENCL_C_VERSION__ == 300", "-cl-std=CL3.0"));
  EXPECT_TRUE(holds("__FAST_RELAXED_MATH__ == 1", "-cl-fast-relaxed-math"));
  EXPECT_FALSE(holds("defined __FAST_RELAXED_MATH__"));
}

TEST(Language, HasExactlyWhatIsAdvertised) {
  const config::OpenClOffer offer = testSettings().device.openCl;
  for (const std::string_view name : offer.extensions())
    EXPECT_TRUE(holds(name, "-cl-std=CL3.0")) << name;
  for (const std::string_view name : offer.features())
    EXPECT_TRUE(holds(name, "-cl-std=CL3.0")) << name;
  for (const char* name : {"cl_khr_mipmap_image", "cl_amd_media_ops", "cl_intel_subgroups",
                           "cl_ext_float_atomics", "__SPIR__", "__SPIR64__"})
    EXPECT_TRUE(holds(fmt::format("!defined {}", name), "-cl-std=CL3.0")) << name;
}

TEST(Language, LacksWhatTheDeviceDoesNotOffer) {
  const auto logOn = [](const char* preset, std::string_view source, std::string_view options) {
    config::Settings settings = testSettings();
    settings.device = config::presetDevice(preset);
    return Compiler(settings).build(source, options).log;
  };
  constexpr std::string_view halves = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                                      "kernel void k(global half* p) { *p += 1; }";
  EXPECT_EQ(logOn("coolidge-ace", halves, ""), "");
  EXPECT_THAT(logOn("mppa256-k1", halves, ""), HasSubstr("error"));
  for (const char* preset : {"coolidge-ace", "mppa256-k1"}) {
    EXPECT_THAT(logOn(preset, "kernel void k(global int* p) { *p = sub_group_all(1); }", ""),
                HasSubstr("sub_group_all"));
    for (const char* option : {"-cl-std=CL3.0", "-cl-std=CLC++"})
      EXPECT_THAT(logOn(preset, "", option), HasSubstr("error")) << preset << option;
  }
}

TEST(Language, AcceptsSourcesAsPeopleWriteThem) {
  const std::vector<std::string> sources{
      "\xEF\xBB\xBFkernel void k() {}",
      "#define A 1\n\xEF\xBB\xBFkernel void k() {}",
      "#define A \\\r\n 1\r\nkernel void k(global int* p) {\r\n *p = A;\r\n}\r\n",
      "// caf\xC3\xA9, and in Latin-1 caf\xE9\nkernel void k() {}",
      "inline int f(int x) { return x; } kernel void k(global int* p) { *p = f(1); }",
      "__attribute__((noinline)) inline int f() { return 1; } kernel void k() { f(); }",
      "extern inline int f() { return 1; } kernel void k() { f(); }",
      "inline kernel void k() {}",
      "int absent(); int unused() { return absent(); } kernel void k() {}",
      "__attribute__((used)) constant int kept = 1; kernel void k() {}",
      "int f() { return 1; } int g() __attribute__((alias(\"f\"))); kernel void k() { g(); }",
      "kernel void k(global int* p) { if (__builtin_expect(*p, 0)) *p = __builtin_popcount(*p); }",
      "kernel void k(global int* p) { *p = " + repeated("*p + ", 10'000) + "1; }",
      "constant int t[] = {" + repeated("-1, ", 100'000) + "}; kernel void k() {}",
      "kernel void k(global int* p) {" + repeated("*p = max(*p, 1);", 50) +
          "int max = 1; *p = max; }",
  };
  for (const std::string& source : sources)
    for (const char* options : {"", "-cl-opt-disable", "-cl-std=CL3.0"})
      EXPECT_EQ(firstKernel(source, options).name, "k") << source.substr(0, 200);
}

TEST(Language, BuildsTenThousandLines) {
  std::string source = "kernel void k(global float* p) {\nfloat x = 0;\n";
  for (int line = 0; line < 10'000; ++line)
    source += fmt::format("x = fmax(x, p[{}]);\n", line);
  EXPECT_EQ(firstKernel(source + "*p = x; }").stack.size, 0);
}

TEST(BuildLog, NamesTheCauseAndTheLine) {
  struct Case {
    std::string source;
    std::string place;
    std::string cause;
  };
  const std::vector<Case> cases{
      {"kernel void k() {\n  int x = ;\n}", "program.cl:2:11", "  int x = ;"},
      {"kernel void k() {\n  nowhere();\n}", "program.cl:2:3", "'nowhere'"},
      {"void f(void);\nkernel void k() {\n  f();\n}", "program.cl:3:3",
       "undefined function 'f'\n    3 |   f();"},
      {"__attribute__((overloadable)) void f(int);\nkernel void k() { f(1); }", "program.cl:2",
       "undefined function 'f(int)'"},
      {"extern constant int t[];\nkernel void k(global int* p) { *p = t[1]; }", "program.cl:2",
       "undefined variable 't'"},
      {"void g();\nvoid f() { g(); }\nvoid g() { f(); }\nkernel void k() { f(); }",
       "program.cl:", "recursion: "},
      {"kernel void k() {\n k(); }", "program.cl:2", "recursion: k -> k"},
      {"kernel void k() {\n __asm__(\"nop\"); }", "program.cl:2", "inline assembly"},
      {"__asm__(\"nop\");", "", "inline assembly"},
      {"void __mppa_barrier(uint);\nkernel void k() { __mppa_barrier(0); }", "program.cl:2",
       "'__mppa_barrier' is reserved"},
      {"void f(uint) __asm__(\"__mppa_barrier\");\nkernel void k() { f(0); }", "program.cl:2",
       "'__mppa_barrier' is reserved"},
      {"void f(uint) __asm__(\"printf\");\nkernel void k() { f(0); }", "program.cl:2", "'printf'"},
      {"kernel void k(int n) {\n __builtin_alloca(n); }", "program.cl:2", "error"},
      {"kernel void k() {\n __builtin_trap(); }", "program.cl:2", "llvm.trap"},
      {"kernel void k(global char* p) {\n __sync_fetch_and_add(p, 1); }", "program.cl:2",
       "only 32- and 64-bit atomics"},
      {"kernel void k(global short* p) {\n __atomic_store_n(p, 1, 0); }", "program.cl:2",
       "only 32- and 64-bit atomics"},
      {"kernel void k(global float* p) {\n __atomic_fetch_add(p, 1, 0); }", "program.cl:2",
       "no atomic 'fadd'"},
      {"kernel void k(global int* p) {\n __sync_fetch_and_nand(p, 1); }", "program.cl:2",
       "no atomic 'nand'"},
      {"kernel void k(long n) {\n printf(\"%d\", (long double)n); }", "program.cl:2", "64 bits"},
      {"kernel void k(global half* p) {\n half x = *p; }", "program.cl:2", "half"},
      {"\n#include \"absent.h\"", "program.cl:2", "'absent.h' file not found"},
      {"\xFF\xFEk", "", "UTF-16"},
      {std::string(maxSourceBytes + 1, ' '), "", "the limit is 16 MiB"},
      {"constant int x =\n" + repeated("!", 90'000) + "1;", "program.cl:2", "nested too deeply"},
      {"\n#if " + repeated("(", 2'000'000) + "\n#endif", "program.cl:2", "nested too deeply"},
      {"constant int x =\n" + repeated("(", 3000) + "1;", "program.cl:2", "nesting level"},
      {"constant int x =\n" + repeated("1+", 500'000) + "1;", "program.cl:2", "is longer than"},
  };
  for (const Case& c : cases) {
    const Result result = build(c.source);
    EXPECT_EQ(result.status, Status::Failure) << c.cause;
    EXPECT_THAT(result.log, AllOf(HasSubstr(c.place), HasSubstr(c.cause)));
  }
}

TEST(BuildLog, IsEmptyForArraysOfEventsAndTheirLookAlikes) {
  for (const std::string declaration :
       {"event_t e[2] = {0, 0}", "event_t e[2] = {[1] = 0}", "event_t e[2] = {1 ? none : none, 0}",
        "char bytes[sizeof(event_t)] = {0}", "int size = sizeof(event_t), two[2] = {0, 2}"})
    EXPECT_EQ(build("kernel void k() { event_t none = 0; " + declaration + "; }").log, "");
}

TEST(BuildLog, NamesWhatClangRefusesWithoutAWord) {
  EXPECT_THAT(build("typedef event_t Ticket;\nkernel void k() { Ticket two[2] = {0, 0}; }").log,
              testing::HasSubstr(":2:35: error: this value doesn't suit its type"));
}

TEST(BuildLog, RefusesAProgramThatInlinesToTooMuch) {
  const std::string source = "void f(global volatile int* p) {" + repeated("*p = 1;", 2000) +
                             "}\nkernel void k(global int* p) {" + repeated("f(p);", 2000) + "}";
  EXPECT_THAT(build(source).log, HasSubstr("'k' has more than 1000000 instructions"));
}

TEST(BuildLog, FollowsTheWarningOptions) {
  const char* source = "#warning careful\nkernel void k() {}";
  EXPECT_EQ(build(source).status, Status::Success);
  EXPECT_THAT(build(source).log, HasSubstr("program.cl:1:2: warning: careful"));
  EXPECT_THAT(build(source, "-w").log, IsEmpty());
  EXPECT_EQ(build(source, "-Werror").status, Status::Failure);
  EXPECT_THAT(build("kernel void k() {}", "-Werror -DM_PI=3").log, IsEmpty());
}

TEST(Headers, EmbeddedOnesComeFirstAndMayIncludeEachOther) {
  const ScratchFolder folder;
  folder.write("in c/name.h", "#define NAME from_disk");
  const std::string option = folder.includeOption("in c");
  const char* source = "#include \"name.h\"\nkernel void NAME() {}";
  EXPECT_EQ(firstKernel(source, option).name, "from_disk");

  const std::vector<Header> headers{{"name.h", "#include <a/b.h>"},
                                    {"name.h", "#error the first of a name counts"},
                                    {"a/b.h", "#include \"c.h\""},
                                    {"a/c.h", "\xEF\xBB\xBF#define NAME embedded"}};
  EXPECT_EQ(moduleOf(linked({object(source, headers, option)}))->kernels.at(0).name, "embedded");
}

TEST(Linking, JoinsObjectsAndLibraries) {
  const auto user = object("int f(int); inline int same() { return 1; }\n"
                           "kernel void k(global int* p) { *p = f(same()); }");
  const auto helper = object("inline int same() { return 2; } int f(int x) { return same() + x; }");
  const auto library = moduleOf(linked({helper}, "-create-library -enable-link-options"));
  EXPECT_EQ(user->kind, ModuleKind::Object);
  EXPECT_EQ(library->kind, ModuleKind::Library);

  const auto program = moduleOf(linked({user, library}, "-cl-fast-relaxed-math"));
  EXPECT_EQ(program->kind, ModuleKind::Executable);
  EXPECT_EQ(program->kernels.size(), 1);

  EXPECT_THAT(linked({user}).log, HasSubstr("program.cl:2:37: error: undefined function 'f'"));
  EXPECT_THAT(linked({helper, library}).log, HasSubstr("'f': symbol multiply defined"));
  EXPECT_THAT(linked({user, object("float f(float x) { return x; }")}).log,
              HasSubstr("'f' is declared here with other types"));
  EXPECT_THAT(linked({program}).log, HasSubstr("not executables"));
  EXPECT_EQ(linked({}).status, Status::Failure);
}

TEST(KernelInfo, ListsKernelsInSourceOrder) {
  const auto module = moduleOf(
      build("kernel void c(); kernel void a() { c(); } kernel void b() {} kernel void c() {}"));
  std::string names;
  for (const KernelInfo& kernel : module->kernels)
    names += kernel.name;
  EXPECT_EQ(names, "abc");
}

TEST(KernelInfo, DescribesParameters) {
  using enum ParameterKind;
  constexpr ImageAccess none = ImageAccess::None;
  const KernelInfo kernel = firstKernel(R"(
    typedef struct { char c; double d; } Pair;
    typedef float4 Colour;
    kernel void k(global const Colour* restrict a, constant int* b, local volatile uint* c, Pair d,
                  float3 e, unsigned char f, write_only image3d_t g, image2d_t h, sampler_t i) {})");
  EXPECT_THAT(
      kernel.parameters,
      ElementsAre(FieldsAre("a", "Colour*", "float4*", Global, none, 0, true, true, false),
                  FieldsAre("b", "int*", "int*", Constant, none, 0, true, false, false),
                  FieldsAre("c", "uint*", "uint*", Local, none, 0, false, false, true),
                  FieldsAre("d", "Pair", "Pair", Value, none, 16, false, false, false),
                  FieldsAre("e", "float3", "float3", Value, none, 16, false, false, false),
                  FieldsAre("f", "uchar", "uchar", Value, none, 1, false, false, false),
                  FieldsAre("g", "image3d_t", "image3d_t", Image, ImageAccess::WriteOnly, 0, false,
                            false, false),
                  FieldsAre("h", "image2d_t", "image2d_t", Image, ImageAccess::ReadOnly, 0, false,
                            false, false),
                  FieldsAre("i", "sampler_t", "sampler_t", Sampler, none, 0, false, false, false)));
}

TEST(KernelInfo, GivesAttributes) {
  const KernelInfo kernel = firstKernel(
      "kernel __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(ushort8))) void k() {}");
  EXPECT_EQ(kernel.requiredGroupSize, (model::Extent{4, 2, 1}));
  EXPECT_EQ(kernel.attributes, "reqd_work_group_size(4,2,1) vec_type_hint(ushort8)");
}

TEST(KernelInfo, StackIsThePeakOfWhatIsLeft) {
  const KernelInfo kernel = firstKernel(R"(
    void shuffle2000(global int* p) { char big[2000]; big[p[0]] = 1; p[1] = big[p[2]]; }
    kernel void k(global int* p) {
      char unused[9000];
      int always[25];
      always[p[0]] = 1;
      { char big[1000]; big[p[0]] = 1; p[1] = big[p[2]]; }
      shuffle2000(p);
      shuffle2000(p + 4);
      p[3] = always[p[1]];
    })");
  EXPECT_EQ(kernel.stack.size, 2100);
  EXPECT_THAT(kernel.stack.variables,
              ElementsAre(FieldsAre("big", 2000, 2), FieldsAre("always", 100, 5)));
}

TEST(KernelInfo, AnArrayThatUnrollingPutsInRegistersTakesNoStack) {
  const KernelInfo kernel = firstKernel(R"(kernel void k(global float* p, int n) {
    float delay[4] = {0, 0, 0, 0};
    for (int t = 0; t < n; ++t) {
      for (int i = 0; i < 4; ++i)
        delay[i] = i < 3 ? delay[i + 1] : p[t];
      p[t] = delay[0] + delay[3];
    }
  })");
  EXPECT_EQ(kernel.stack.size, 0);
}

TEST(KernelInfo, AStructParameterTakesStackOnlyIfItIsWritten) {
  const auto module = moduleOf(build(R"(
    typedef struct { int v[100]; } Table;
    kernel void reads(Table t, global int* p) { p[0] = t.v[p[1]]; }
    kernel void writes(Table t, global int* p) { t.v[p[2]] = 1; p[0] = t.v[p[1]]; })"));
  EXPECT_EQ(module->kernels.at(0).stack.size, 0);
  EXPECT_THAT(module->kernels.at(1).stack.variables, ElementsAre(FieldsAre("t", 400, 0)));
}

TEST(KernelInfo, LocalMemoryIsCountedPerKernel) {
  const auto module = moduleOf(build(R"(
    kernel void a(global int* p) {
      local char flags[3];
      local int4 tile[10];
      local int unused[100];
      flags[p[0]] = 1;
      tile[2].x = 1;
    }
    kernel void b(global int* p) { local int one; one = *p; }
    kernel void c() {})"));
  EXPECT_EQ(module->kernels.at(0).local.size, 16 + 160);
  EXPECT_THAT(module->kernels.at(0).local.variables,
              ElementsAre(FieldsAre("tile", 160, 4), FieldsAre("flags", 3, 3)));
  EXPECT_EQ(module->kernels.at(1).local.size, 4);
  EXPECT_EQ(module->kernels.at(2).local.size, 0);
}

TEST(HostProcess, ParallelBuildsGiveTheSameCode) {
  const auto bitcode = [] {
    return *moduleOf(build("kernel void k(global float4* p) { *p = normalize(sin(*p)); }"))
                ->bitcode;
  };
  std::vector<std::future<std::string>> builds(8);
  for (auto& pending : builds)
    pending = std::async(std::launch::async, bitcode);
  const std::string expected = bitcode();
  for (auto& pending : builds)
    EXPECT_TRUE(pending.get() == expected);
}

TEST(HostProcess, KeepsItsSignalHandlers) {
  const auto handlers = [] {
    std::vector<void (*)(int)> result;
    for (int signal = 1; signal < NSIG; ++signal)
      if (struct sigaction action{}; sigaction(signal, nullptr, &action) == 0)
        result.push_back(action.sa_handler);
    return result;
  };
  const auto before = handlers();
  const ScratchFolder folder;
  const Compiler compiler(testSettings(folder / "cache"));
  moduleOf(compiler.build("kernel void k() {}", ""));
  EXPECT_EQ(handlers(), before);
}

} // namespace
} // namespace mppasim::compiler
