#include "tools/cc/inputs.h"

#include "device_sim/support/files.h"
#include "device_sim/support/text.h"
#include "runtime/compiler/input_limits.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace mppasim::tools {

namespace fs = std::filesystem;

namespace {

/// What the device has of these is part of every program.
constexpr std::string_view builtInLibraries[] = {"c", "m", "gcc", "stdc++", "papi"};

compiler::Result failureIn(const fs::path& path, std::string_view log) {
  return {compiler::Status::Failure, fmt::format("{}: {}", path.string(), log)};
}

} // namespace

Inputs::Inputs(const CcArguments& arguments) : arguments_(arguments) {
  for (const std::string& path : arguments.inputs)
    add(path);
  for (const std::string& name : arguments.libraries) {
    const std::string file = fmt::format("lib{}.a", name);
    const auto folder = std::ranges::find_if(
        arguments.libraryFolders, [&](const fs::path& path) { return fs::exists(path / file); });
    if (folder != arguments.libraryFolders.end())
      add(fs::path(*folder) / file);
    else if (std::ranges::count(builtInLibraries, name) == 0)
      throw std::runtime_error(fmt::format(
          "-l{}: no folder that -L names holds {}; mppasim has none of Kalray's own libraries",
          name, file));
  }
  if (arguments.makesObject && files_.size() != 1)
    throw std::runtime_error("-c takes one source; --library joins several");
}

Inputs::Kind Inputs::kindOf(const fs::path& path) {
  static constexpr std::pair<std::string_view, Kind> kinds[] = {{".clcpp", Kind::CxxForOpenCl},
                                                                {".c", Kind::C},
                                                                {".cc", Kind::Cxx},
                                                                {".cpp", Kind::Cxx},
                                                                {".cxx", Kind::Cxx},
                                                                {".c++", Kind::Cxx},
                                                                {".C", Kind::Cxx},
                                                                {".spv", Kind::Spirv},
                                                                {".o", Kind::Binary},
                                                                {".a", Kind::Binary}};
  for (const auto& [extension, kind] : kinds)
    if (path.extension() == extension)
      return kind;
  return Kind::OpenClC;
}

void Inputs::add(const fs::path& path) {
  Kind kind = kindOf(path);
  // Alone, native code would make a program without kernels. So that is a kernel's file, too.
  if ((kind == Kind::C || kind == Kind::Cxx) && files_.empty() && isOneStep())
    kind = Kind::OpenClC;
  const std::size_t most = kind < Kind::Spirv ? compiler::maxSourceBytes : compiler::maxSpirvBytes;
  std::string bytes = openToRead(path).read(most + 1);
  if (bytes.size() > most)
    throw std::runtime_error(
        fmt::format("{}: a source may have at most {}", path.string(), bytesText(most)));
  files_.push_back({path, kind, std::move(bytes)});
}

bool Inputs::isOneStep() const {
  return arguments_.inputs.size() == 1 && arguments_.libraries.empty() && !arguments_.makesObject &&
         !arguments_.makesLibrary;
}

bool Inputs::isPlainProgram() const {
  return isOneStep() && files_.front().kind <= Kind::CxxForOpenCl;
}

/// In the syntax of clBuildProgram. As for a C compiler, headers may lie beside the source.
std::string Inputs::buildOptions(const File& file) const {
  std::string options = file.kind == Kind::CxxForOpenCl ? "-cl-std=CLC++ " : "";
  const std::vector<std::string> words = preprocessorFlags(file);
  for (const std::string& word : words)
    options += fmt::format("\"{}\" ", replaced(word, "\"", "\\\""));
  return options + arguments_.options;
}

std::vector<std::string> Inputs::preprocessorFlags(const File& file) const {
  std::vector<std::string> words;
  if (file.path.has_parent_path())
    words.insert(words.end(), {"-I", file.path.parent_path()});
  for (const std::string& folder : arguments_.includeFolders)
    words.insert(words.end(), {"-I", folder});
  for (const std::string& macro : arguments_.macros)
    words.insert(words.end(), {"-D", macro});
  return words;
}

compiler::Result Inputs::toObject(const compiler::Compiler& compiler, const File& file) const {
  using compiler::Language;
  const auto bytes = std::as_bytes(std::span(file.bytes));
  switch (file.kind) {
  case Kind::Binary: {
    compiler::Result loaded = compiler::loadBinary(bytes);
    return loaded.module ? loaded : failureIn(file.path, loaded.log);
  }
  case Kind::Spirv:
    try {
      return compiler.translate(compiler::SpirvModule(bytes), arguments_.options,
                                compiler::ModuleKind::Object);
    } catch (const std::runtime_error& error) {
      return failureIn(file.path, fmt::format("error: {}\n", error.what()));
    }
  case Kind::C:
  case Kind::Cxx: {
    std::vector<std::string> flags = preprocessorFlags(file);
    flags.insert(flags.end(), arguments_.nativeFlags.begin(), arguments_.nativeFlags.end());
    return compiler.compile(
        {file.path, file.bytes, file.kind == Kind::C ? Language::C : Language::Cxx}, "", flags);
  }
  default: return compiler.compile({file.path, file.bytes}, buildOptions(file), {});
  }
}

compiler::Result Inputs::build(const config::Settings& settings) const {
  const compiler::Compiler compiler(settings);
  if (isPlainProgram())
    return compiler.build(files_.front().bytes, buildOptions(files_.front()));

  compiler::Result all;
  const auto take = [&all](const compiler::Result& step) {
    all.status = step.status;
    all.log += step.log;
    all.module = step.module;
    all.pathsTried.insert(all.pathsTried.end(), step.pathsTried.begin(), step.pathsTried.end());
  };
  std::vector<std::shared_ptr<const compiler::Module>> objects;
  for (const File& file : files_) {
    take(toObject(compiler, file));
    if (!all.module || arguments_.makesObject)
      return all;
    objects.push_back(all.module);
  }
  take(compiler.link(objects, arguments_.makesLibrary ? "-create-library" : ""));
  return all;
}

std::string Inputs::dependencyRule(const fs::path& target,
                                   const std::vector<std::string>& pathsTried) const {
  const auto escaped = [](const std::string& path) {
    return replaced(replaced(replaced(path, "$", "$$"), " ", "\\ "), "#", "\\#");
  };
  std::vector<std::string> needed;
  needed.reserve(files_.size());
  for (const File& file : files_)
    needed.push_back(escaped(file.path));
  for (const std::string& path : pathsTried)
    if (std::error_code ignored; fs::is_regular_file(path, ignored))
      needed.push_back(escaped(path));
  // The second rule lets a header be removed.
  return fmt::format("{0}: {1}\n{1}:\n", escaped(target), fmt::join(needed, " "));
}

} // namespace mppasim::tools
