#include "runtime/core/svm_arena.h"

#include "device_sim/abi/launch.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

namespace mppasim::core {
namespace {

// Only the pages that are touched take memory.
constexpr std::size_t svmChunkSize = std::size_t{1} << 30;
constexpr std::size_t mostRetiredChunks = 64;
constexpr std::size_t worthHugePages = std::size_t{4} << 20;
constexpr int unreserved = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

std::size_t inWholePages(std::size_t size) {
  return (size + SvmArena::alignment - 1) / SvmArena::alignment * SvmArena::alignment;
}

} // namespace

SvmArena& SvmArena::instance() {
  static auto* const arena = new SvmArena; // Never destroyed: blocks may outlive `main`.
  return *arena;
}

std::span<std::byte> SvmArena::allocate(std::size_t size) {
  const std::size_t taken = inWholePages(size) + abi::sharedMemoryGap;
  const std::scoped_lock lock(mutex_);
  if (current_ == chunks_.end() || current_->second.size - current_->second.used < taken)
    addChunk(std::max(svmChunkSize, taken + abi::sharedMemoryGap));
  auto& [start, chunk] = *current_;
  std::byte* block = start + std::exchange(chunk.used, chunk.used + taken);
  ++chunk.liveBlocks;
  if (size >= worthHugePages)
    madvise(block, inWholePages(size), MADV_HUGEPAGE);
  return {block, size};
}

void SvmArena::release(std::span<std::byte> block) {
  madvise(block.data(), inWholePages(block.size()), MADV_DONTNEED);
  const std::scoped_lock lock(mutex_);
  const auto chunk = std::prev(chunks_.upper_bound(block.data()));
  --chunk->second.liveBlocks;
  retireIfEmpty(chunk);
}

bool SvmArena::contains(const void* address) const {
  const auto* byte = static_cast<const std::byte*>(address);
  const std::scoped_lock lock(mutex_);
  const auto after = chunks_.upper_bound(byte);
  return after != chunks_.begin() &&
         std::less()(byte, std::prev(after)->first + std::prev(after)->second.size);
}

void SvmArena::addChunk(std::size_t size) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, unreserved, -1, 0);
  if (start == MAP_FAILED)
    throw std::bad_alloc();
  madvise(start, size, MADV_NOHUGEPAGE); // They would be spent on the gaps.
  const auto full = std::exchange(
      current_,
      chunks_.emplace(static_cast<std::byte*>(start), Chunk{size, abi::sharedMemoryGap}).first);
  if (full != chunks_.end())
    retireIfEmpty(full);
}

void SvmArena::retireIfEmpty(Chunks::iterator chunk) {
  if (chunk == current_ || chunk->second.liveBlocks != 0)
    return;
  // Mapping it anew frees its page tables and keeps its addresses.
  // NOLINTNEXTLINE(bugprone-unused-return-value): a failure only leaves the tables where they are.
  mmap(chunk->first, chunk->second.size, PROT_NONE, unreserved | MAP_FIXED, -1, 0);
  retired_.push_back(chunk);
  if (retired_.size() > mostRetiredChunks) {
    munmap(retired_.front()->first, retired_.front()->second.size);
    chunks_.erase(retired_.front());
    retired_.pop_front();
  }
}

} // namespace mppasim::core
