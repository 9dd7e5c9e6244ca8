#include "runtime/core/memory.h"

#include "runtime/core/boards.h"
#include "runtime/core/error.h"
#include "runtime/core/limits.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

namespace mppasim::core {
namespace {

constexpr std::size_t smallPage = 4 << 10;
/// From this size on, memory is mapped: it is then zero for free, and can be in huge pages.
constexpr std::size_t hugePage = std::size_t{2} << 20;

std::size_t roundUpTo(std::size_t size, std::size_t unit) {
  return (size + unit - 1) / unit * unit;
}

std::byte* mapHugePages(std::size_t size) {
  // One huge page too many is mapped, so that an aligned part can be kept.
  const std::size_t kept = roundUpTo(size, smallPage);
  void* mapped =
      mmap(nullptr, kept + hugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    return nullptr;
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t skipped = roundUpTo(address, hugePage) - address;
  std::byte* data = static_cast<std::byte*>(mapped) + skipped;
  if (skipped != 0)
    munmap(mapped, skipped);
  munmap(data + kept, hugePage - skipped);
  madvise(data, kept, MADV_HUGEPAGE);
  return data;
}

/// Buffers that all began on a huge page would compete for the same sets of the host's caches.
std::size_t nextStagger() {
  constexpr std::size_t step = 75 * limits::bufferAlignment;
  static std::atomic<unsigned> buffers = 0;
  return buffers++ % 8 * step;
}

/// Null if the host has no memory left.
std::byte* allocateZeros(std::size_t size) {
  if (size >= hugePage) {
    const std::size_t stagger = nextStagger();
    std::byte* pages = mapHugePages(stagger + size);
    return pages == nullptr ? nullptr : pages + stagger;
  }
  void* data =
      std::aligned_alloc(limits::bufferAlignment, roundUpTo(size, limits::bufferAlignment));
  return static_cast<std::byte*>(data == nullptr ? nullptr : std::memset(data, 0, size));
}

void deallocate(std::byte* data, std::size_t size) {
  if (size < hugePage)
    return std::free(data);
  const std::size_t stagger = reinterpret_cast<std::uintptr_t>(data) % hugePage;
  munmap(data - stagger, roundUpTo(stagger + size, smallPage));
}

std::atomic<std::uint64_t> lastAllocation = 0;

} // namespace

Allocation::Allocation(Context& context, std::size_t size, std::byte* hostMemory)
    : context_(context), size_(size), number_(++lastAllocation), data_(hostMemory),
      ownsData_(hostMemory == nullptr) {
  context.reserveMemory(size);
  if (ownsData_)
    data_ = allocateZeros(size);
  if (data_ == nullptr) {
    context.returnMemory(size);
    throw Error(CL_OUT_OF_HOST_MEMORY, "the host has no room for {} bytes", size);
  }
}

Allocation::~Allocation() {
  context_.observers().notify(&results::Observer::freed, number_);
  if (ownsData_)
    deallocate(data_, size_);
  if (BoardMemories* boards = context_.boardMemories()) {
    boards->ledger.forget(number_);
    boards->residency.forget(number_);
  }
  context_.returnMemory(size_);
}

Memory::Memory(Context& context, MemoryOptions options, std::size_t size)
    : ContextObject(context), flags_(options.flags), isSvm_(options.isSvm),
      properties_(std::move(options.properties)), size_(size),
      allocation_(std::in_place, context, size,
                  (flags_ & CL_MEM_USE_HOST_PTR) != 0 ? static_cast<std::byte*>(options.hostPointer)
                                                      : nullptr),
      data_(allocation_->data()) {
  if (startsOnHost())
    allocation_->onBoardSince.reset();
  // The host writes fine-grained SVM unseen.
  context.observers().notify(&results::Observer::allocated, view(),
                             startsOnHost() || view().isInHostMemory);
}

Memory::Memory(Memory& parent, MemoryOptions options, std::size_t offset, std::size_t size)
    : ContextObject(parent.context()), flags_(options.flags),
      properties_(std::move(options.properties)), size_(size), offset_(offset), parent_(parent),
      data_(parent.data_ + offset) {}

abi::BufferArgument Memory::view() const {
  const Memory& whole = root();
  abi::BufferArgument view = whole.allocation_->view(data_ - whole.data_, size_);
  view.mayBeRead = (flags_ & CL_MEM_WRITE_ONLY) == 0;
  view.mayBeWritten = (flags_ & CL_MEM_READ_ONLY) == 0;
  if (whole.isSvm_) {
    view.address = reinterpret_cast<std::uintptr_t>(data_);
    view.isInHostMemory = (whole.flags_ & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  }
  return view;
}

void Memory::addMapping(const Mapping& mapping) {
  const std::scoped_lock lock(mappingMutex_);
  mappings_.push_back(mapping);
}

std::optional<Mapping> Memory::removeMapping(const void* pointer) {
  const std::scoped_lock lock(mappingMutex_);
  const auto found = std::ranges::find_if(
      mappings_, [&](const Mapping& mapping) { return mapping.place.start == pointer; });
  if (found == mappings_.end())
    return std::nullopt;
  const Mapping mapping = *found;
  mappings_.erase(found);
  return mapping;
}

std::size_t Memory::mapCount() const {
  const std::scoped_lock lock(mappingMutex_);
  return mappings_.size();
}

Buffer::Buffer(Context& context, const MemoryOptions& options, std::size_t size)
    : Memory(context, options, size) {
  if ((options.flags & CL_MEM_COPY_HOST_PTR) != 0)
    std::memcpy(data(), options.hostPointer, size);
}

Buffer::Buffer(Buffer& parent, cl_mem_flags flags, std::size_t offset, std::size_t size)
    : Memory(parent, {flags}, offset, size) {}

Buffer::Buffer(Memory& svm, const MemoryOptions& options, std::size_t size)
    : Memory(svm, options, static_cast<std::byte*>(options.hostPointer) - svm.data(), size) {}

} // namespace mppasim::core
