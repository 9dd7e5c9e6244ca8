#include "runtime/compiler/binary/record.h"
#include "runtime/compiler/bitcode.h"
#include "runtime/compiler/compiler.h"
#include "runtime/compiler/compiler_thread.h"
#include "runtime/compiler/reflection.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <array>

namespace mppasim::compiler {
namespace {

/// The fields are the kind's name and the bitcode. Version 2 adds the bitcode for checking. A
/// change to the meaning of what device IR holds needs a new version too.
constexpr RecordFormat binaryFormat{.magic = "MPPAPROG", .version = 2};

/// In the order of ModuleKind.
constexpr auto moduleKindNames =
    std::to_array<std::string_view>({"object", "library", "executable"});

std::shared_ptr<const Module> decodeBinary(std::string_view binary, BuildLog& log) {
  const std::vector<std::string_view> fields = readRecord(binaryFormat, binary);
  const auto* kind = fields.size() == 2 || fields.size() == 3
                         ? llvm::find(moduleKindNames, fields[0])
                         : moduleKindNames.end();
  if (kind == moduleKindNames.end())
    throw RecordError("holds no program");

  llvm::LLVMContext context;
  log.listenTo(context);
  const std::unique_ptr<llvm::Module> code = readBitcode(fields[1], context, log);
  if (!code || !checkWellFormed(*code, log))
    return nullptr;
  if (code->getTargetTriple() != deviceTriple)
    throw RecordError("holds code for another device");

  auto module = std::make_shared<Module>();
  module->kind = static_cast<ModuleKind>(kind - moduleKindNames.begin());
  module->bitcode = std::make_shared<const std::string>(fields[1]);
  if (fields.size() == 3)
    module->checkedBitcode = std::make_shared<const std::string>(fields[2]);
  if (module->kind == ModuleKind::Executable)
    describeExecutable(*code, *module);
  return module;
}

} // namespace

std::vector<std::byte> saveBinary(const Module& module) {
  std::vector<std::string_view> fields{moduleKindNames.at(static_cast<std::size_t>(module.kind)),
                                       *module.bitcode};
  if (module.checkedBitcode)
    fields.emplace_back(*module.checkedBitcode);
  // It has the oldest version that holds it, which more releases can read.
  const std::string record =
      writeRecord({binaryFormat.magic, module.checkedBitcode ? binaryFormat.version : 1}, fields);
  const auto bytes = std::as_bytes(std::span(record));
  return {bytes.begin(), bytes.end()};
}

Result loadBinary(std::span<const std::byte> binary) {
  BuildLog log;
  std::shared_ptr<const Module> module;
  try {
    runOnCompilerThread([&] {
      module = decodeBinary({reinterpret_cast<const char*>(binary.data()), binary.size()}, log);
    });
  } catch (const RecordError& error) {
    log.error(std::string("the binary ") + error.what());
  } catch (const std::runtime_error& error) {
    log.error(error.what());
  }
  return {module ? Status::Success : Status::Failure, log.text(), module};
}

} // namespace mppasim::compiler
