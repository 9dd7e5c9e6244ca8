// What the compiler's tests share.
#pragma once

#include "runtime/compiler/compiler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace mppasim::compiler {

inline config::Settings testSettings(std::filesystem::path cache = {}, Bytes pageSize = 8192) {
  config::Settings settings;
  settings.device.openCl.listed = ~std::uint64_t{0};
  settings.device.pageSize = pageSize;
  settings.device.globalMemory = Bytes{1} << 30;
  settings.cache = std::move(cache);
  settings.ir.verifies = true;
  return settings;
}

inline Result build(std::string_view source, std::string_view options = "") {
  return Compiler(testSettings()).build(source, options);
}

/// Throws the log, which fails the test, if there is no module.
inline std::shared_ptr<const Module> moduleOf(const Result& result) {
  if (result.status != Status::Success)
    throw std::runtime_error(result.log);
  return result.module;
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string result;
  while (count-- > 0)
    result += text;
  return result;
}

inline std::string contentsOf(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

class ScratchFolder {
public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "mppasim test XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      throw std::runtime_error("can't make " + name);
    path_ = name;
  }
  ~ScratchFolder() { std::filesystem::remove_all(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  void write(std::string_view name, std::string_view text) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << text;
  }

  [[nodiscard]] std::string includeOption(std::string_view name) const {
    return " -I \"" + (path_ / name).string() + '"';
  }

private:
  std::filesystem::path path_;
};

} // namespace mppasim::compiler
