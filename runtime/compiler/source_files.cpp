#include "runtime/compiler/source_files.h"

#include "device_sim/support/hash.h"
#include "runtime/compiler/input_limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>
#include <tuple>

namespace mppasim::compiler {
namespace {

namespace vfs = llvm::vfs;

constexpr const char* baseHeaderText =
#include "opencl_c_base.inc"
    ;
constexpr const char* preludeText = R"(#pragma clang system_header
#include "opencl-c-base.h"
// Clang can't make valid IR of this hint on a pointer that has an address space.
#define __builtin_assume_aligned(pointer, ...) (pointer)
// Nor of the header's own null handles.
#ifdef __opencl_c_pipes
reserve_id_t __null_reserve_id(void) __asm__("__null_reserve_id");
#undef CLK_NULL_RESERVE_ID
#define CLK_NULL_RESERVE_ID __null_reserve_id()
#endif
#ifdef __opencl_c_device_enqueue
clk_event_t __null_event(void) __asm__("__null_event");
#undef CLK_NULL_EVENT
#define CLK_NULL_EVENT __null_event()
#endif
)"
#include "extended_async.inc"
    ;

constexpr std::pair<const char*, const char*> dialectHeaders[] = {
#include "dialect_headers.inc"
};

/// Never destroyed, unlike LLVM's own pointer to it: a build may be running at exit.
const llvm::IntrusiveRefCntPtr<vfs::FileSystem>& realFiles() {
  static const auto* const files = new auto(vfs::getRealFileSystem());
  return *files;
}

/// A file or folder as it was at one moment, so that what is hashed is what gets compiled.
class DiskSnapshot final : public vfs::File {
public:
  explicit DiskSnapshot(const std::string& path)
      : status_(realFiles()->status(path)), text_(read(path)) {}

  [[nodiscard]] std::error_code readError() const { return text_.getError(); }

  [[nodiscard]] std::string fingerprint() const {
    if (!text_)
      return "error " + std::to_string(readError().value());
    return longHashOf((*text_)->getBuffer());
  }

  llvm::ErrorOr<vfs::Status> status() override { return status_; }

  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name,
                                                               int64_t /*size*/,
                                                               bool /*terminated*/,
                                                               bool /*isVolatile*/) override {
    return llvm::MemoryBuffer::getMemBufferCopy((*text_)->getBuffer(), name);
  }

  std::error_code close() override { return {}; }

private:
  [[nodiscard]] llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
  read(const std::string& path) const {
    if (!status_)
      return status_.getError();
    if (status_->isDirectory())
      return std::errc::is_a_directory;
    if (!status_->isRegularFile()) // A pipe or a device may never end.
      return std::errc::operation_not_supported;
    if (status_->getSize() > maxSourceBytes)
      return std::errc::file_too_large;
    return llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                       /*IsVolatile=*/true);
  }

  llvm::ErrorOr<vfs::Status> status_;
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> text_;
};

class SourceFileSystem final : public vfs::ProxyFileSystem {
public:
  SourceFileSystem(std::span<const Header> headers, Dependencies& dependencies)
      : ProxyFileSystem(realFiles()), dependencies_(dependencies) {
    std::ignore = memory_.setCurrentWorkingDirectory("/<program>"); // It can't fail in memory.
    add(preludePath, preludeText);
    add(std::filesystem::path(preludePath).replace_filename("opencl-c-base.h"), baseHeaderText);
    for (const auto& [path, text] : dialectHeaders)
      add(path, text);
    // Of two headers with one name the first stays, as the specification asks.
    for (const Header& header : headers)
      add(std::filesystem::path(embeddedHeaderFolder) / header.name, header.text);
  }

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    if (auto found = memory_.status(path))
      return found;
    return observe(path.str())->status();
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    if (auto found = memory_.openFileForRead(path))
      return found;
    std::unique_ptr<DiskSnapshot> file = observe(path.str());
    if (const std::error_code error = file->readError())
      return error;
    return std::unique_ptr<vfs::File>(std::move(file));
  }

private:
  void add(const std::filesystem::path& path, llvm::StringRef text) {
    memory_.addFile(path.string(), 0, llvm::MemoryBuffer::getMemBufferCopy(text, path.string()));
  }

  std::unique_ptr<DiskSnapshot> observe(const std::string& path) {
    auto snapshot = std::make_unique<DiskSnapshot>(path);
    dependencies_.paths.try_emplace(path, snapshot->fingerprint());
    return snapshot;
  }

  vfs::InMemoryFileSystem memory_;
  Dependencies& dependencies_;
};

} // namespace

std::string fingerprint(const std::string& path) { return DiskSnapshot(path).fingerprint(); }

llvm::IntrusiveRefCntPtr<vfs::FileSystem> makeSourceFiles(std::span<const Header> headers,
                                                          Dependencies& dependencies) {
  return llvm::makeIntrusiveRefCnt<SourceFileSystem>(headers, dependencies);
}

} // namespace mppasim::compiler
