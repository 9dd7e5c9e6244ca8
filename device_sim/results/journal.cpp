#include "device_sim/results/journal.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include <atomic>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace cereal {

/// Records never leave their host, so a struct of plain numbers goes as its bytes.
template <typename Plain>
  requires(std::is_aggregate_v<Plain> && std::is_class_v<Plain> &&
           std::is_trivially_copyable_v<Plain> && !requires(Plain array) { array.begin(); })
void serialize(auto& archive, Plain& plain) {
  archive(binary_data(&plain, sizeof plain));
}

// Naming every member makes the compiler object to one that is added and forgotten here.
void serialize(auto& archive, mppasim::results::LaunchRecord& launch) {
  auto& [a, b, c, d, e, f, g, h, i, j, k, l] = launch;
  archive(a, b, c, d, e, f, g, h, i, j, k, l);
}

void serialize(auto& archive, mppasim::results::Finding& finding) {
  auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n] = finding;
  archive(a, b, c, d, e, f, g, h, i, j, k, l, m, n);
}

void serialize(auto& archive, mppasim::results::Remark& remark) {
  auto& [source, message] = remark;
  archive(source.file, source.line, source.column, source.text, message);
}

void serialize(auto& archive, mppasim::results::Tuning& tuning) {
  auto& [a, b, c, d, e, f, g] = tuning;
  archive(a, b, c, d, e, f, g);
}

void serialize(auto& archive, mppasim::results::Trial& trial) {
  auto& [a, b, c, d, e, f, g, h] = trial;
  archive(a, b, c, d, e, f, g, h);
}

void serialize(auto& archive, mppasim::results::Trouble& trouble) {
  auto& [a, b, c, d, e, f] = trouble;
  archive(a, b, c, d, e, f);
}

void serialize(auto& archive, mppasim::results::ProgramName& name) {
  auto& [a, b, c] = name;
  archive(a, b, c);
}

} // namespace cereal

namespace mppasim::results {
namespace {

/// Comes before each record. A reader can step over one whose writer died before it was whole.
struct Frame {
  std::atomic<std::uint32_t> size;
  std::atomic<std::uint32_t> writer; ///< Set last.
};

constexpr std::uint64_t framed(std::uint64_t size) {
  return (sizeof(Frame) + size + alignof(Frame) - 1) / alignof(Frame) * alignof(Frame);
}

} // namespace

struct Journal::Header {
  std::atomic<std::uint64_t> end;
  std::atomic<std::uint32_t> writers;
  std::atomic<std::uint32_t> finishedWriters;
  std::atomic<bool> hasLostRecords;
};

// In a program that closed a standard stream, the journal must not take that stream's number.
Journal::Journal(const Descriptor& opened, const char* name, bool isNew)
    : file_(fcntl(opened.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1), name) {
  if (isNew)
    file_.write(std::string(sizeof(Header), '\0'));
  header_ = map(0, sizeof(Header));
  if (isNew)
    header().end = sizeof(Header);
  process_ = ++header().writers;
}

Journal Journal::create(const std::filesystem::path& runFolder) {
  std::string path =
      runFolder.empty() ? temporaryFolder() / "mppasim-XXXXXX" : runFolder / "journal";
  const Descriptor file(runFolder.empty()
                            ? mkostemp(path.data(), O_CLOEXEC)
                            : ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600),
                        path.c_str());
  if (runFolder.empty())
    unlink(path.c_str());
  return {file, path.c_str(), true};
}

Journal Journal::open(const std::filesystem::path& runFolder) {
  const std::string path = runFolder / "journal";
  return {{::open(path.c_str(), O_RDWR | O_CLOEXEC), path.c_str()}, path.c_str(), false};
}

std::filesystem::path temporaryFolder() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  return error ? "/tmp" : std::filesystem::absolute(folder);
}

Journal::Header& Journal::header() const { return *reinterpret_cast<Header*>(header_.get()); }

std::shared_ptr<char> Journal::map(std::uint64_t offset, std::uint64_t size) const {
  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(),
                      static_cast<off_t>(offset));
  if (mapped == MAP_FAILED)
    file_.fail();
  return {static_cast<char*>(mapped), [size](char* start) { munmap(start, size); }};
}

void Journal::moveWindow(std::uint64_t offset, std::uint64_t size) {
  constexpr std::uint64_t mostAhead = 256 << 10;
  const std::uint64_t start = offset - offset % getpagesize();
  const std::uint64_t end = offset + size + std::min(offset, mostAhead);
  // On a full disk this fails, where a store to the mapping would raise SIGBUS.
  errno =
      posix_fallocate(file_.get(), static_cast<off_t>(offset), static_cast<off_t>(end - offset));
  if (errno != 0)
    file_.fail();
  window_ = map(start, end - start);
  windowStart_ = start;
  windowEnd_ = end;
}

void Journal::append(const Record& record) try {
  encoded_.seekp(0);
  cereal::BinaryOutputArchive{encoded_}(record);
  const std::string_view bytes = encoded_.view().substr(0, encoded_.tellp());
  const std::uint64_t size = framed(bytes.size());
  // The room is there before it is reserved, so a failure leaves no gap before others' records.
  std::uint64_t offset = header().end;
  do {
    if (offset + size > windowEnd_)
      moveWindow(offset, size);
  } while (!header().end.compare_exchange_weak(offset, offset + size));
  auto* frame = reinterpret_cast<Frame*>(window_.get() + (offset - windowStart_));
  frame->size.store(bytes.size(), std::memory_order_relaxed);
  bytes.copy(reinterpret_cast<char*>(frame + 1), bytes.size());
  frame->writer.store(process_, std::memory_order_release);
} catch (...) {
  header().hasLostRecords = true;
  throw;
}

void Journal::finishProcess() const { ++header().finishedWriters; }

Journal::Contents Journal::contents() const {
  const std::uint64_t end = header().end;
  struct stat status{};
  if (fstat(file_.get(), &status) != 0)
    file_.fail();
  const std::uint64_t size = std::min<std::uint64_t>(end, status.st_size);
  Contents contents{.complete = !header().hasLostRecords, .mapping = map(0, size)};
  // The reader is one of the writers.
  contents.hasUnfinishedProcess = header().writers > header().finishedWriters + 1;
  std::uint64_t offset = sizeof(Header);
  while (offset + sizeof(Frame) <= size) {
    const auto* frame = reinterpret_cast<const Frame*>(contents.mapping.get() + offset);
    const std::uint32_t writer = frame->writer;
    if (frame->size == 0 || offset + framed(frame->size) > size)
      break;
    if (writer == 0)
      contents.complete = false;
    else
      contents.entries.push_back({writer, {reinterpret_cast<const char*>(frame + 1), frame->size}});
    offset += framed(frame->size);
  }
  contents.complete &= offset == end;
  return contents;
}

Record Journal::Contents::decode(const Entry& entry) {
  std::istringstream stream{std::string(entry.bytes)};
  Record record;
  cereal::BinaryInputArchive{stream}(record);
  return record;
}

} // namespace mppasim::results
