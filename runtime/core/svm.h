// A context's shared virtual memory. Each allocation is a buffer that the host has no handle for.
#pragma once

#include "runtime/core/transfers.h"

#include <map>
#include <memory>

namespace mppasim::core {

/// Thread-safe.
class SvmTable {
public:
  /// The allocations that were live at one time, which it keeps from being destroyed.
  struct Snapshot {
    std::vector<abi::ReachableBuffer> buffers;
    std::vector<Ref<Buffer>> owners;
  };

  explicit SvmTable(Context& context) : context_(context) {}

  void* allocate(cl_svm_mem_flags flags, std::size_t size);
  /// Throws unless a live allocation starts at `pointer`.
  void free(const void* pointer);

  /// The live allocation that `pointer` is in, or just past the end of. Empty if there is none.
  [[nodiscard]] Ref<Buffer> find(const void* pointer) const;
  /// As `find`, but throws `error`, with the reason, if there is none or it ends within `size`.
  [[nodiscard]] DevicePointer locate(const void* pointer, std::size_t size, cl_int error) const;
  /// As `locate`, but an address of the host's own memory gives a place without an object.
  [[nodiscard]] DevicePointer locateAnywhere(const void* pointer, std::size_t size) const;

  [[nodiscard]] bool isEmpty() const;
  /// Null if there are no allocations.
  [[nodiscard]] std::shared_ptr<const Snapshot> snapshot();

private:
  struct Entry {
    Ref<Buffer> buffer;
    std::uint64_t number = 0;
  };

  Context& context_;
  mutable std::mutex mutex_;
  std::map<const std::byte*, Entry, std::less<>> live_;
  std::uint64_t made_ = 0;
  std::shared_ptr<const Snapshot> snapshot_;
};

// Coarse-grained memory is in the DDR, and its commands cost what a buffer's do. Fine-grained
// memory is the host's, which works on it in no simulated time.

Work svmCopyWork(Device& device, const DevicePointer& from, const DevicePointer& to,
                 std::size_t size);
Work svmFillWork(Device& device, const DevicePointer& to, std::size_t size,
                 std::vector<std::byte> pattern);
bool isInDdr(const DevicePointer& place);

} // namespace mppasim::core
