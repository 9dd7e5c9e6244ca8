#include "device_sim/results/journal.h"

#include "device_sim/results/journal_records.h"

#include <atomic>
#include <cstring>
#include <random>
#include <utility>

#include <fcntl.h>
#include <sys/mman.h>

namespace mppasim::results {
namespace {

/// Launches that a process writes one by one, which keeps their order among other processes'.
constexpr std::uint64_t launchesBeforeStretches = 1000;
constexpr std::size_t stretchSize = 64 << 10;

void markAsPadding(std::span<char> room) {
  const RecordHeader header{RecordTag::Padding,
                            static_cast<std::uint32_t>(room.size() - sizeof header)};
  std::memcpy(room.data(), &header, sizeof header);
}

std::uint64_t newWriterId() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

} // namespace

// In a program that closed a standard stream, the journal must not take that stream's number.
Journal::Journal(const Descriptor& opened, const char* name)
    : file_(fcntl(opened.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1), name), writer_(newWriterId()) {
}

Journal Journal::inFolder(const std::filesystem::path& runFolder) {
  const std::string path = runFolder / "journal";
  return Journal({open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600), path.c_str()},
                 path.c_str());
}

Journal Journal::temporary() {
  std::string path = temporaryFolder() / "mppasim-XXXXXX";
  const Descriptor opened(mkostemp(path.data(), O_APPEND | O_CLOEXEC), path.c_str());
  unlink(path.c_str());
  return Journal(opened, path.c_str());
}

std::filesystem::path temporaryFolder() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  return error ? "/tmp" : std::filesystem::absolute(folder);
}

bool Journal::reserveStretch() {
  std::string padding(stretchSize, '\0');
  markAsPadding(padding);
  file_.write(padding);
  // Other processes have descriptions of their own, so this is where that write ended.
  const auto end = static_cast<std::size_t>(lseek(file_.get(), 0, SEEK_CUR));
  const std::size_t length = stretchSize + (end - stretchSize) % getpagesize();
  void* mapped = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(),
                      static_cast<off_t>(end - length));
  if (mapped == MAP_FAILED)
    return false;
  stretch_.reset(mapped, [length](void* start) { munmap(start, length); });
  room_ = std::span(static_cast<char*>(mapped), length).last(stretchSize);
  return true;
}

void Journal::append(const LaunchRecord& launch) {
  RecordEncoder encoder;
  transferLaunch(encoder, launch);
  const std::string_view record = encoder.seal(RecordTag::Launch, writer_);
  const std::size_t needed = record.size() + sizeof(RecordHeader);
  if (++launches_ > launchesBeforeStretches && needed > room_.size() && needed <= stretchSize &&
      !reserveStretch())
    launches_ = 0;
  if (needed > room_.size()) {
    file_.write(record);
    return;
  }

  // From back to front, so that the file can be read wherever a crash comes between these.
  markAsPadding(room_.subspan(record.size()));
  std::size_t end = record.size();
  for (const std::size_t start : {offsetof(RecordHeader, writer), offsetof(RecordHeader, size),
                                  offsetof(RecordHeader, tag)}) {
    std::memcpy(&room_[start], &record[start], std::exchange(end, start) - start);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  room_ = room_.subspan(record.size());
}

void Journal::append(const Finding& finding) const {
  RecordEncoder encoder;
  transferFinding(encoder, finding);
  file_.write(encoder.seal(RecordTag::Finding, writer_));
}

void Journal::append(const model::Activity& transfers) const {
  RecordEncoder encoder;
  encoder(transfers);
  file_.write(encoder.seal(RecordTag::Transfers, writer_));
}

} // namespace mppasim::results
