// Checks the device library against Clang's own list of built-ins, opencl-c.h.
#include "device_sim/config/device_file.h"
#include "kernels/builtins/library.h"
#include "runtime/compiler/bitcode.h"
#include "runtime/compiler/compiler.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>

#include <cstdio>
#include <memory>
#include <set>
#include <sstream>

namespace mppasim::builtins {
namespace {

using testing::Each;
using testing::StartsWith;

struct FunctionNames {
  std::set<std::string> defined;
  std::set<std::string> called;

  void add(std::string_view bitcode) {
    const std::unique_ptr<LLVMOpaqueContext, void (*)(LLVMContextRef)> context(LLVMContextCreate(),
                                                                               LLVMContextDispose);
    LLVMModuleRef module = nullptr; // The context owns it, and it owns the buffer.
    ASSERT_FALSE(LLVMGetBitcodeModuleInContext2(
        context.get(), LLVMCreateMemoryBufferWithMemoryRange(bitcode.data(), bitcode.size(), "", 0),
        &module));
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f != nullptr; f = LLVMGetNextFunction(f)) {
      std::size_t length = 0;
      const char* name = LLVMGetValueName2(f, &length);
      if (LLVMIsDeclaration(f))
        called.emplace(name, length);
      else if (LLVMGetLinkage(f) == LLVMExternalLinkage)
        defined.emplace(name, length);
    }
  }

  [[nodiscard]] std::set<std::string> undefined() const {
    std::set<std::string> names = called;
    std::erase_if(names, [&](const std::string& name) { return defined.contains(name); });
    return names;
  }
};

FunctionNames libraryNames() {
  FunctionNames names;
  for (const std::string_view bitcode : bitcodeModules())
    names.add(bitcode);
  return names;
}

config::Settings fullSettings() {
  config::Settings settings;
  settings.device = config::presetDevice("mppa256");
  return settings;
}

/// Clang's syntax tree of opencl-c.h, for the extensions and features that the device has.
std::string dumpOfHeader(const std::string& standardOption) {
  const config::OpenClOffer offer = fullSettings().device.openCl;
  std::string features;
  if (standardOption.ends_with("3.0"))
    features = fmt::format("-D{} -D{}", fmt::join(offer.features(), " -D"),
                           fmt::join(offer.extensions(), " -D"));
  const std::string command = fmt::format(
      "'{}' --target=spir64 {} -cl-no-stdinc -include opencl-c.h -U__SPIR__ -U__SPIR64__ "
      "-Xclang -cl-ext=-all,+{},+{} {} -fsyntax-only -Xclang -ast-dump -x cl /dev/null",
      MPPASIM_CLANG, standardOption, fmt::join(offer.extensions(), ",+"),
      fmt::join(offer.features(), ",+"), features);
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  std::string dump;
  std::array<char, 4096> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), pipe.get()))
    dump.append(block.data(), size);
  return dump;
}

/// printf is a primitive.
bool declaresBuiltin(const std::string& line) {
  return line.find("-FunctionDecl") == 1 && line.find(" printf ") == std::string::npos;
}

/// A function that forwards to the one in a line like `|-FunctionDecl ... fmin 'float (float,
/// float)'`.
std::string forwarder(const std::string& line, int number) {
  const std::size_t type = line.find(" '") + 2;
  const std::size_t name = line.rfind(' ', type - 3) + 1;
  const std::size_t open = line.find('(', type);
  std::istringstream types(line.substr(open + 1, line.find(')', open) - open - 1));
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (std::string parameter; std::getline(types, parameter, ',') && parameter != "void";) {
    arguments.push_back(fmt::format("a{}", arguments.size()));
    parameters.push_back(parameter + " " + arguments.back());
  }
  return fmt::format("{} forward{}({}) {{ return {}({}); }}\n", line.substr(type, open - type),
                     number, fmt::join(parameters, ", "), line.substr(name, type - 2 - name),
                     fmt::join(arguments, ", "));
}

class Completeness : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(OpenClC, Completeness, testing::Values("1.2", "3.0"));

TEST_P(Completeness, EveryDeclaredBuiltinIsDefined) {
  const std::string standardOption = std::string("-cl-std=CL") + GetParam();
  std::istringstream dump(dumpOfHeader(standardOption));
  std::string source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  int count = 0;
  for (std::string line; std::getline(dump, line);)
    if (declaresBuiltin(line))
      source += forwarder(line, count++);
  EXPECT_GT(count, 9000);

  const compiler::Result result =
      compiler::Compiler(fullSettings()).compile(source, standardOption + " -w", {});
  ASSERT_EQ(result.status, compiler::Status::Success) << result.log;
  FunctionNames program;
  program.add(*result.module->bitcode);
  EXPECT_GT(program.called.size(), 9000U);
  program.defined = libraryNames().defined;
  EXPECT_THAT(program.undefined(), Each(StartsWith("llvm.")));
}

TEST(Library, NeedsOnlyPrimitivesAndIntrinsics) {
  EXPECT_THAT(libraryNames().undefined(), Each(testing::Truly(compiler::isProvidedByDevice)));
}

} // namespace
} // namespace mppasim::builtins
