#include "runtime/compiler/binary/cache_file.h"

#include "device_sim/support/files.h"
#include "device_sim/support/hash.h"
#include "runtime/compiler/binary/record.h"

#include <clang/Basic/Version.h>
#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MathExtras.h>

#include <link.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <limits>

namespace mppasim::compiler {
namespace {

namespace fs = std::filesystem;

constexpr RecordFormat entryFormat{.magic = "MPPACACH", .version = 1};

/// Entries are spread over subfolders, each with an equal part of the capacity, so that making room
/// looks at few files.
constexpr unsigned shardCount = 32;
constexpr const char* entryExtension = ".mppa-entry";
constexpr std::string_view tallyName = "written.mppa-tally";

std::string_view buildIdIn(std::string_view notes) {
  constexpr std::size_t noteAlignment = 4;
  ElfW(Nhdr) header{};
  while (notes.size() >= sizeof header) {
    std::memcpy(&header, notes.data(), sizeof header);
    const std::size_t start = sizeof header + llvm::alignTo(header.n_namesz, noteAlignment);
    const std::size_t end = start + llvm::alignTo(header.n_descsz, noteAlignment);
    if (end > notes.size())
      break;
    if (header.n_type == NT_GNU_BUILD_ID)
      return notes.substr(start, header.n_descsz);
    notes.remove_prefix(end);
  }
  return {};
}

/// The linker's hash of the loaded program or library that holds `function`. Empty if it has none.
template <typename Function>
std::string_view buildIdOf(Function* function) {
  struct Search {
    std::uintptr_t address;
    std::string_view id;
  } search{reinterpret_cast<std::uintptr_t>(function), {}};
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
        if (std::none_of(segments.begin(), segments.end(), [&](const ElfW(Phdr) & segment) {
              return segment.p_type == PT_LOAD &&
                     wanted.address - (object->dlpi_addr + segment.p_vaddr) < segment.p_memsz;
            }))
          return 0;
        for (const ElfW(Phdr) & segment : segments) {
          const auto* start = reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr);
          if (segment.p_type == PT_NOTE && wanted.id.empty())
            wanted.id = buildIdIn({start, segment.p_memsz});
        }
        return 1;
      },
      &search);
  return search.id;
}

/// Returns how much has been written to the shard since it was last trimmed. The tally is a file
/// with a byte for each KiB, since processes can append to it without a lock.
Bytes tallyWrite(const fs::path& shard, Bytes size) {
  constexpr Bytes unit = 1024;
  std::ofstream(shard / tallyName, std::ios::app) << std::string(llvm::divideCeil(size, unit), '.');
  std::error_code error;
  const Bytes units = fs::file_size(shard / tallyName, error);
  return error ? std::numeric_limits<Bytes>::max() : units * unit;
}

/// What a killed process left half written counts too, and so goes in its turn.
void trimShard(const fs::path& shard, Bytes capacity) {
  struct Stored {
    llvm::sys::TimePoint<> used;
    Bytes size;
    fs::path path;
  };
  std::vector<Stored> files;
  std::error_code error;
  fs::remove(shard / tallyName, error);
  for (fs::directory_iterator it(shard, error), end; !error && it != end; it.increment(error)) {
    const fs::path extension = it->path().extension();
    llvm::sys::fs::file_status status;
    if ((extension == entryExtension || extension == AtomicFile::draftExtension) &&
        !llvm::sys::fs::status(it->path().string(), status))
      files.push_back({status.getLastModificationTime(), status.getSize(), it->path()});
  }
  std::sort(files.begin(), files.end(),
            [](const Stored& a, const Stored& b) { return a.used > b.used; });
  Bytes total = 0;
  for (const Stored& file : files) {
    total += file.size;
    if (total > capacity)
      fs::remove(file.path, error);
  }
}

} // namespace

std::string fingerprintOfRequest(std::span<const std::string_view> request) {
  // The device library is part of our own binary.
  std::vector<std::string_view> key{buildIdOf(&buildIdIn), buildIdOf(&clang::getClangFullVersion),
                                    buildIdOf(&llvm::sys::fs::createUniquePath)};
  key.insert(key.end(), request.begin(), request.end());
  return longHashOf(writeRecord(entryFormat, key));
}

CacheFile::CacheFile(const fs::path& folder, std::span<const std::string_view> request,
                     Bytes capacity)
    : shardCapacity_(capacity / shardCount) {
  if (folder.empty() || buildIdOf(&buildIdIn).empty())
    return;
  const std::string hash = fingerprintOfRequest(request);
  file_ = folder / fmt::format("{:02}", hashOf(hash) % shardCount) / (hash + entryExtension);
}

std::vector<std::string> CacheFile::load() const try {
  if (file_.empty())
    return {};
  const std::string entry = openToRead(file_).read(shardCapacity_);
  std::error_code ignored;
  fs::last_write_time(file_, fs::file_time_type::clock::now(), ignored);
  const std::vector<std::string_view> fields = readRecord(entryFormat, entry);
  return {fields.begin(), fields.end()};
} catch (const std::runtime_error&) {
  return {};
}

void CacheFile::store(std::span<const std::string_view> fields) const try {
  if (file_.empty())
    return;
  const std::string entry = writeRecord(entryFormat, fields);
  if (entry.size() > shardCapacity_ / 2)
    return;

  // Entries hold the user's code, and are trusted when they are read.
  if (llvm::sys::fs::create_directories(file_.parent_path().string(), /*IgnoreExisting=*/true,
                                        llvm::sys::fs::owner_all))
    return;
  // Listing a shard takes as long as a small build, so an eighth of it is filled between trims.
  const Bytes slack = shardCapacity_ / 8;
  const bool trimIsDue = tallyWrite(file_.parent_path(), entry.size()) > slack;
  replaceFile(file_, entry);
  if (trimIsDue)
    trimShard(file_.parent_path(), shardCapacity_ - slack);
} catch (const std::runtime_error&) {
  return; // The next build misses, and tries again.
}

} // namespace mppasim::compiler
