// Runs one FileCheck test: `check_ir FILE [--print]`.
//
// The file is OpenCL C (.cl) or device IR (.ll). For each of its lines of the form
//
//     // RUN: STAGE [KEY=VALUE...]
//
// it is compiled with the verifier on, and FileCheck reads the IR after STAGE. For a stage that
// works on one kernel, that is the dumps of all kernels in the file's order. Each begins with a
// line such as `; scale.lockstep after emit`, which suits CHECK-LABEL. `--print` shows the IR in
// place of checking it. `Run` lists the keys.
#include "device_sim/codegen/jit.h"
#include "device_sim/config/device_file.h"
#include "runtime/compiler/compiler.h"
#include "tests/support/process.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <iostream>
#include <map>
#include <sstream>

namespace mppasim::test {
namespace {

namespace fs = std::filesystem;

struct Run {
  std::string stage;
  std::map<std::string, std::string> keys{
      {"prefix", "CHECK"},       // FileCheck's prefixes, with commas between them
      {"options", ""},           // a build option
      {"device", "mppa256"},     // a preset
      {"set", ""},               // as for --set
      {"engine", "lockstep"},    // or fibers
      {"check", "0"},            // 1 for the checked build, which runs on fibers
      {"group", "16x1x1"},       // the work-group's shape, for lockstep
      {"cpu", "skylake-avx512"}, // as for --jit-cpu, but the host need not be able to run it
  };

  explicit Run(const std::string& line) {
    std::istringstream words(line);
    words >> stage;
    for (std::string word; words >> word;) {
      const auto [key, value] = llvm::StringRef(word).split('=');
      if (!keys.contains(key.str()))
        throw std::runtime_error("a RUN line has the unknown key in " + word);
      keys[key.str()] = value;
    }
  }

  [[nodiscard]] model::Extent group() const {
    model::Extent size{1, 1, 1};
    char times = 0;
    std::istringstream(keys.at("group")) >> size[0] >> times >> size[1] >> times >> size[2];
    return size;
  }
};

std::string deviceIrOf(const fs::path& file, const Run& run, const config::Settings& settings) {
  if (file.extension() == ".cl") {
    // The IR carries its source, in which a CHECK line would match itself.
    std::string source;
    std::istringstream lines(readFile(file));
    for (std::string line; std::getline(lines, line);)
      source += line.substr(0, line.find("//")) + '\n';
    const compiler::Result built =
        compiler::Compiler(settings).build(source, run.keys.at("options"));
    if (!built.module)
      throw std::runtime_error(built.log);
    return *built.module->bitcode;
  }
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto module = llvm::parseIRFile(file.string(), error, context);
  if (!module)
    throw std::runtime_error(std::to_string(error.getLineNo()) + ": " + error.getMessage().str());
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(*module, stream);
  return bitcode;
}

std::vector<std::string> kernelsIn(const std::string& deviceIr) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto module = llvm::parseIR(llvm::MemoryBufferRef(deviceIr, ""), error, context);
  std::vector<std::string> names;
  for (const llvm::Function& function : *module)
    if (function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL &&
        !function.getName().ends_with(abi::as_written::kernelSuffix))
      names.push_back(function.getName().str());
  return names;
}

/// Compiles no further than it must.
std::string irAfterStage(const fs::path& file, const Run& run) {
  const ScratchFolder dumps;
  const auto dumpOf = [&](const std::string& subject) {
    for (const fs::path& dump : fs::directory_iterator(dumps / subject))
      if (dump.stem().string().substr(3) == run.stage)
        return readFile(dump);
    return std::string();
  };
  config::Settings settings{config::presetDevice(run.keys.at("device"), run.keys.at("set"))};
  settings.ir = {dumps.path(), true};
  settings.check.isOn = run.keys.at("check") == "1";
  const auto checking = settings.check.isOn ? abi::Checking::On : abi::Checking::Off;
  const bool isLockstep = !settings.check.isOn && run.keys.at("engine") == "lockstep";

  const std::string deviceIr = deviceIrOf(file, run, settings);
  if (std::string ir = file.extension() == ".cl" ? dumpOf("program") : ""; !ir.empty())
    return ir;
  std::string all;
  codegen::Jit jit(settings.device, run.keys.at("cpu"), checking, {}, {}, settings.ir);
  for (const std::string& kernel : kernelsIn(deviceIr)) {
    const abi::KernelLayout layout =
        codegen::describeKernel(deviceIr, kernel, settings.device, checking, settings.ir);
    std::string ir = dumpOf(kernel + ".lowering");
    if (ir.empty()) {
      const auto wave = codegen::waveMappingFor(layout, run.group(), settings.device);
      jit.compile(deviceIr, kernel, {isLockstep ? std::optional(wave) : std::nullopt});
      ir = dumpOf(kernel + (isLockstep ? ".lockstep" : ".fibers"));
    }
    if (ir.empty())
      throw std::runtime_error("'" + kernel + "' went through no stage '" + run.stage + "'");
    all += ir;
  }
  return all;
}

bool passes(const fs::path& file, bool printsOnly) {
  std::vector<int> statuses;
  std::istringstream lines(readFile(file));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("// RUN:") && !line.starts_with("; RUN:"))
      continue;
    const Run run(line.substr(line.find(':') + 1));
    Outcome outcome{.out = irAfterStage(file, run)};
    if (!printsOnly)
      outcome = runProcess({.words = {FILECHECK, file, "--check-prefixes=" + run.keys.at("prefix")},
                            .input = outcome.out});
    std::cout << line << '\n' << outcome.out << outcome.err;
    statuses.push_back(outcome.status);
  }
  if (statuses.empty())
    throw std::runtime_error("it has no RUN line");
  return llvm::all_of(statuses, std::logical_not());
}

} // namespace
} // namespace mppasim::test

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  try {
    return mppasim::test::passes(words.at(1), words.back() == "--print") ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "check_ir: " << error.what() << '\n';
    return 2;
  }
}
