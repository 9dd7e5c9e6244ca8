#include "runtime/core/svm.h"

#include "runtime/core/error.h"
#include "runtime/core/svm_arena.h"

#include <cstring>

namespace mppasim::core {
namespace {

/// The uses need not all be of memory objects.
Work workOnHost(auto action, MemoryUses uses) {
  const HostUses hostUses{uses.front(), uses.back()};
  std::erase_if(uses, [](const MemoryUse& use) { return !use.memory; });
  return plainWork(std::move(uses), std::move(action), takesNoTime, hostUses);
}

} // namespace

void* SvmTable::allocate(cl_svm_mem_flags flags, std::size_t size) {
  const std::span<std::byte> block = SvmArena::instance().allocate(size);
  const std::shared_ptr<void> owner(nullptr,
                                    [block](void*) { SvmArena::instance().release(block); });
  const MemoryOptions options{
      .flags = flags | CL_MEM_USE_HOST_PTR, .hostPointer = block.data(), .isSvm = true};
  Ref<Buffer> buffer = Object::make<Buffer>(context_, options, size);
  buffer->destructorCallbacks().add([owner] {});

  const std::scoped_lock lock(mutex_);
  live_.emplace(block.data(), Entry{std::move(buffer), ++made_});
  snapshot_.reset();
  return block.data();
}

void SvmTable::free(const void* pointer) {
  // It may hold the last reference to the context, and so to this table.
  const DevicePointer freed = locate(pointer, 0, CL_INVALID_VALUE);
  require(freed.place.start == freed.memory->data(), CL_INVALID_VALUE,
          "{} is inside an SVM allocation, not at its start", pointer);
  const std::scoped_lock lock(mutex_);
  snapshot_.reset();
  live_.erase(freed.place.start);
}

Ref<Buffer> SvmTable::find(const void* pointer) const {
  const auto* byte = static_cast<const std::byte*>(pointer);
  const std::scoped_lock lock(mutex_);
  const auto after = live_.upper_bound(byte);
  if (after == live_.begin())
    return {};
  const Ref<Buffer>& buffer = std::prev(after)->second.buffer;
  return std::less_equal()(byte, buffer->data() + buffer->size()) ? buffer : Ref<Buffer>();
}

DevicePointer SvmTable::locate(const void* pointer, std::size_t size, cl_int error) const {
  const Ref<Buffer> buffer = find(pointer);
  if (!buffer && SvmArena::instance().contains(pointer))
    throw Refusal(error,
                  "{} is in no SVM allocation of this context: it has been freed, is out "
                  "of bounds, or is another context's",
                  pointer);
  require(static_cast<bool>(buffer), error, "{} doesn't come from clSVMAlloc", pointer);
  const std::size_t offset = static_cast<const std::byte*>(pointer) - buffer->data();
  require(size <= buffer->size() - offset, error,
          "{} bytes at offset {} don't lie in the SVM allocation's {}", size, offset,
          buffer->size());
  return {buffer, {buffer->data() + offset}};
}

DevicePointer SvmTable::locateAnywhere(const void* pointer, std::size_t size) const {
  if (SvmArena::instance().contains(pointer))
    return locate(pointer, size, CL_INVALID_VALUE);
  return {{}, {static_cast<std::byte*>(const_cast<void*>(pointer))}};
}

bool SvmTable::isEmpty() const {
  const std::scoped_lock lock(mutex_);
  return live_.empty();
}

std::shared_ptr<const SvmTable::Snapshot> SvmTable::snapshot() {
  const std::scoped_lock lock(mutex_);
  if (snapshot_ || live_.empty())
    return snapshot_;
  auto made = std::make_shared<Snapshot>();
  for (const auto& [start, entry] : live_) {
    made->buffers.push_back({fmt::format("SVM allocation {}", entry.number), entry.buffer->view()});
    made->owners.push_back(entry.buffer);
  }
  return snapshot_ = std::move(made);
}

bool isInDdr(const DevicePointer& place) {
  return place.memory && !place.memory->view().isInHostMemory;
}

Work svmCopyWork(Device& device, const DevicePointer& from, const DevicePointer& to,
                 std::size_t size) {
  const MemoryUse read{{from.place, {size}, Access::Read}, from.memory};
  const MemoryUse written{{to.place, {size}, Access::Overwrite}, to.memory};
  if (isInDdr(from) && isInDdr(to))
    return copyWork(device, from, to, {size});
  if (!isInDdr(from) && !isInDdr(to))
    return workOnHost([from = from.place, to = to.place, size] { copyBox(from, to, {size}); },
                      {read, written});
  Work work = isInDdr(from) ? readWork(device, from, to.place, {size})
                            : writeWork(device, from.place, to, {size});
  if (const MemoryUse& onHost = isInDdr(from) ? written : read; onHost.memory)
    work.uses.push_back(onHost);
  return work;
}

Work svmFillWork(Device& device, const DevicePointer& to, std::size_t size,
                 std::vector<std::byte> pattern) {
  if (isInDdr(to))
    return fillWork(device, to, {size}, std::move(pattern));
  return workOnHost(
      [to = to.place, size, pattern = std::move(pattern)] { fillBox(to, {size}, pattern); },
      {{{to.place, {size}, Access::Overwrite}, to.memory}});
}

} // namespace mppasim::core
