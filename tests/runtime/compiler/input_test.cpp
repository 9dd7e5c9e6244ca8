// The two parsers: options and program binaries.
#include "runtime/compiler/binary/record.h"
#include "runtime/compiler/options.h"
#include "tests/runtime/compiler/compiler_fixture.h"

#include <rapidcheck.h>

namespace mppasim::compiler {
namespace {

using Words = std::vector<std::string>;

/// Set RC_PARAMS for other seeds or more cases.
template <typename Property>
bool holdsForRandomInput(Property property) {
  setenv("RC_PARAMS", "seed=1 max_success=1000", /*overwrite=*/0);
  return rc::check(property);
}

Result loadText(std::string_view binary) { return loadBinary(std::as_bytes(std::span(binary))); }

std::string savedText(const Module& module) {
  const std::vector<std::byte> bytes = saveBinary(module);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string sampleBinary(const std::string& kind) {
  return contentsOf(SAMPLE_FOLDER "/v1-" + kind + ".bin");
}

TEST(Options, SplitAsPeopleWriteThem) {
  const Options options = parseOptions(
      "\t-DA -D B=2\r\n-DC=\"1 + 2\" -DS=\\\"s\\\" -DL='a' '-DM=x y' -D\"F(x)=(x)\" -DN='\\n' "
      "-Ia -I \"b c\" -I\"d e\"/f -I 'g h' -I i\\ j -I -w ",
      Stage::Compile);
  EXPECT_EQ(options.macroFlags, (Words{"-DA", "-DB=2", "-DC=1 + 2", "-DS=\"s\"", "-DL='a'",
                                       "-DM=x y", "-DF(x)=(x)", "-DN='\\n'"}));
  EXPECT_EQ(options.includeFolders, (Words{"a", "b c", "d e/f", "g h", "i j", "-w"}));
}

TEST(Options, ThoseOfGpuProgramsAreIgnoredWithANote) {
  const Options options =
      parseOptions("-O3 -Wall -cl-nv-arch sm_20 -cl-nv-maxrregcount=32 -Werror", Stage::Compile);
  EXPECT_EQ(options.frontendFlags, Words{"-Werror"});
  EXPECT_EQ(std::ranges::count(options.notes, '\n'), 4);
  EXPECT_TRUE(options.notes.starts_with("note: option '-O3' is ignored"));
}

TEST(Options, AllOfTheSpecificationsBuild) {
  for (const char* option : {"-cl-single-precision-constant",
                             "-cl-denorms-are-zero",
                             "-cl-opt-disable",
                             "-cl-fp32-correctly-rounded-divide-sqrt",
                             "-cl-strict-aliasing",
                             "-cl-no-subgroup-ifp",
                             "-cl-uniform-work-group-size",
                             "-cl-mad-enable",
                             "-cl-no-signed-zeros",
                             "-cl-unsafe-math-optimizations",
                             "-cl-finite-math-only",
                             "-cl-fast-relaxed-math",
                             "-w",
                             "-Werror",
                             "-cl-std=CL1.0",
                             "-cl-std=CL1.1",
                             "-cl-std=CL1.2",
                             "-cl-std=CL3.0",
                             "-cl-kernel-arg-info",
                             "-g",
                             "-I /no/such/folder",
                             "-I-",
                             "-D X"}) {
    const Result result = build("kernel void k(global float* p) { *p = sqrt(*p); }", option);
    EXPECT_EQ(result.status, Status::Success) << option;
    EXPECT_EQ(result.log, "") << option;
  }
}

TEST(Options, BadOnesAreRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"-w -O9", "unknown option '-O9'"},
      {"-load plugin.so", "unknown option '-load'"},
      {"-D", "'-D' needs a value"},
      {"-I \"\"", "'-I' needs a value"},
      {"-D -w", "needs a macro name, not '-w'"},
      {"-I \"a b", "closing quote is missing after 'a b'"},
      {"-cl-std=CL2.1", "'-cl-std=CL2.1' is not supported"},
      {"-create-library", "'-create-library' is only for linking"},
  };
  for (const auto& [options, message] : cases) {
    const Result result = build("", options);
    EXPECT_EQ(result.status, Status::InvalidOptions) << options;
    EXPECT_THAT(result.log, testing::HasSubstr(message));
  }
  EXPECT_THROW(parseOptions("-DA", Stage::Link), OptionError);
  EXPECT_THROW(parseOptions("-enable-link-options", Stage::Link), OptionError);
}

TEST(Options, AnyQuotedFolderComesThrough) {
  EXPECT_TRUE(holdsForRandomInput([](std::string folder) {
    std::erase(folder, '\0');
    folder += '/';
    std::string quoted;
    for (const char c : folder)
      quoted += c == '"' ? std::string("\\\"") : std::string(1, c);
    RC_ASSERT(parseOptions("-w -I \"" + quoted + "\" -g", Stage::Compile).includeFolders ==
              Words{folder});
  }));
}

TEST(Options, RandomOnesParseOrAreRefusedWithAReason) {
  const Words pieces{"-D", "-I", "-cl-std=", "CL1.2", "-w", " ",    " ",  " ",
                     "\"", "'",  "\\",       "=",     "a",  "\xFF", "\n", std::string(1, '\0')};
  EXPECT_TRUE(holdsForRandomInput([&] {
    std::string text;
    for (const std::string& piece :
         *rc::gen::resize(12, rc::gen::container<Words>(rc::gen::elementOf(pieces))))
      text += piece;
    try {
      const Options options = parseOptions(text, Stage::Compile);
      for (const Words& values : {options.macroFlags, options.includeFolders})
        for (const std::string& value : values)
          RC_ASSERT(!value.empty() && value.find('\0') == std::string::npos);
    } catch (const OptionError& error) {
      RC_ASSERT(*error.what() != '\0');
    }
  }));
}

// The samples were made from samples/scale.cl, and must load for as long as version 1 is read.
TEST(Binaries, Version1SamplesLoadAndBuild) {
  const std::vector<std::pair<std::string, ModuleKind>> samples{
      {"object", ModuleKind::Object},
      {"library", ModuleKind::Library},
      {"executable", ModuleKind::Executable}};
  for (const auto& [name, kind] : samples) {
    const auto loaded = moduleOf(loadText(sampleBinary(name)));
    EXPECT_EQ(loaded->kind, kind);
    const KernelInfo kernel = moduleOf(Compiler(testSettings()).build(loaded, ""))->kernels.at(0);
    EXPECT_EQ(kernel.name, "scale");
    EXPECT_EQ(kernel.parameters.at(1).name, "factor");
    EXPECT_THAT(kernel.local.variables, testing::ElementsAre(testing::FieldsAre("tile", 64, 3)));
  }
}

// Made by `mppasim cc` from the same source.
TEST(Binaries, AVersion2SampleHasCodeForCheckingToo) {
  const auto loaded = moduleOf(loadText(contentsOf(SAMPLE_FOLDER "/v2-executable.bin")));
  EXPECT_EQ(moduleOf(Compiler(testSettings()).build(loaded, ""))->kernels.at(0).name, "scale");
  ASSERT_NE(loaded->checkedBitcode, nullptr);
  EXPECT_TRUE(savedText(*loaded) == contentsOf(SAMPLE_FOLDER "/v2-executable.bin"));
}

TEST(Binaries, SurviveARoundTrip) {
  const auto built = moduleOf(build(contentsOf(SAMPLE_FOLDER "/scale.cl")));
  const auto loaded = moduleOf(loadText(savedText(*built)));
  EXPECT_TRUE(*loaded->bitcode == *built->bitcode);
  EXPECT_EQ(loaded->kernels.size(), 1);
  EXPECT_EQ(Compiler(testSettings()).build(loaded, "-bad").status, Status::InvalidOptions);
}

TEST(Binaries, BadOnesAreRefusedWithTheReason) {
  const std::string good = sampleBinary("executable");
  const auto changedAt = [&good](std::size_t offset) {
    std::string bad = good;
    bad[offset] ^= 2;
    return bad;
  };
  const auto sealed = [](std::vector<std::string_view> fields) {
    return writeRecord({"MPPAPROG", 1}, fields);
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "was not made by mppasim"},
      {"\177ELF and so on", "was not made by mppasim"},
      {changedAt(8), "has format version 3, but this mppasim reads"},
      {changedAt(good.size() / 2), "checksum is wrong"},
      {good.substr(0, good.size() - 1), "is cut short"},
      {good + '\0', "goes on past its end"},
      {sealed({"poem", ""}), "holds no program"},
      {sealed({"object", "not bitcode"}), "can't be read"},
  };
  for (const auto& [binary, reason] : cases) {
    const Result result = loadText(binary);
    EXPECT_EQ(result.status, Status::Failure) << reason;
    EXPECT_THAT(result.log, testing::HasSubstr(reason));
  }
}

TEST(Binaries, AnyDamageIsNoticed) {
  const std::string good = sampleBinary("executable");
  EXPECT_TRUE(holdsForRandomInput([&](const std::string& replacement, bool inHeader) {
    const auto below = [](std::size_t end) {
      return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, end));
    };
    const std::size_t start = below(inHeader ? 64 : good.size());
    const std::size_t length = *rc::gen::element(replacement.size(), below(good.size()));
    const std::string bad = std::string(good).replace(start, length, replacement);
    RC_PRE(bad != good);
    const Result result = loadText(bad);
    RC_ASSERT(result.status == Status::Failure && result.log.starts_with("error: the binary "));
  }));
}

} // namespace
} // namespace mppasim::compiler
