// Buffers, sub-buffers and what images share with them.
#pragma once

#include "device_sim/abi/launch.h"
#include "device_sim/support/box.h"
#include "runtime/core/context.h"

#include <cstddef>
#include <optional>

namespace mppasim::core {

/// A piece of the device's global memory, and the host memory that stands for it.
class Allocation {
public:
  /// Without `hostMemory` it is new and filled with zeros.
  Allocation(Context& context, std::size_t size, std::byte* hostMemory);
  ~Allocation();
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  [[nodiscard]] abi::BufferArgument view(std::size_t origin, std::size_t size) const {
    return {number_, data_, size_, origin, size};
  }
  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Empty while the data that it was created with has yet to cross the link to a context's only
  /// board. Only commands may use this, as they are booked.
  std::optional<Nanoseconds> onBoardSince = 0;

private:
  Context& context_;
  std::size_t size_;
  std::uint64_t number_;
  std::byte* data_;
  bool ownsData_;
};

/// How the host asked for a memory object.
struct MemoryOptions {
  cl_mem_flags flags = 0;
  void* hostPointer = nullptr; ///< To use or to copy, as the flags say.
  std::vector<cl_mem_properties> properties;
  bool isSvm = false; ///< It stands for an allocation of clSVMAlloc.
};

/// A region that the host has mapped.
struct Mapping {
  PitchedPointer place;
  BoxSize shape;
  cl_map_flags flags = 0;
};

class Memory : public ContextObject {
public:
  [[nodiscard]] virtual cl_mem_object_type type() const = 0;
  [[nodiscard]] cl_mem_flags flags() const { return flags_; }
  [[nodiscard]] const std::vector<cl_mem_properties>& properties() const { return properties_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// The buffer that this is a view of, if any.
  [[nodiscard]] Memory* parent() const { return usesSvmDirectly() ? nullptr : parent_.get(); }
  /// Where it starts in its parent.
  [[nodiscard]] std::size_t offset() const { return usesSvmDirectly() ? 0 : offset_; }
  [[nodiscard]] bool isSvmAllocation() const { return isSvm_; }
  [[nodiscard]] bool isInSvm() const { return root().isSvm_; }
  /// Whether it was created with the host's data, which a board has to fetch.
  [[nodiscard]] bool startsOnHost() const {
    return !isInSvm() && (flags_ & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0;
  }

  [[nodiscard]] Allocation& allocation() { return parent_ ? parent_->allocation() : *allocation_; }
  [[nodiscard]] abi::BufferArgument view() const;
  [[nodiscard]] std::byte* data() const { return data_; }
  DestructorCallbacks& destructorCallbacks() { return destructorCallbacks_; }

  void addMapping(const Mapping& mapping);
  /// Gives nothing if `pointer` isn't mapped.
  std::optional<Mapping> removeMapping(const void* pointer);
  [[nodiscard]] std::size_t mapCount() const;

protected:
  /// Leaves copying the host's data to the derived class.
  Memory(Context& context, MemoryOptions options, std::size_t size);
  Memory(Memory& parent, MemoryOptions options, std::size_t offset, std::size_t size);

private:
  [[nodiscard]] const Memory& root() const { return parent_ ? parent_->root() : *this; }
  /// To the host, a buffer over an SVM allocation is no sub-buffer.
  [[nodiscard]] bool usesSvmDirectly() const { return parent_ && parent_->isSvm_; }

  cl_mem_flags flags_;
  bool isSvm_ = false;
  std::vector<cl_mem_properties> properties_;
  std::size_t size_;
  std::size_t offset_ = 0;
  Ref<Memory> parent_;
  std::optional<Allocation> allocation_; ///< Unless it has a parent.
  std::byte* data_;
  mutable std::mutex mappingMutex_;
  std::vector<Mapping> mappings_;
  DestructorCallbacks destructorCallbacks_; ///< Last, so that they run before anything is freed.
};

class Buffer final : public Memory {
public:
  Buffer(Context& context, const MemoryOptions& options, std::size_t size);
  Buffer(Buffer& parent, cl_mem_flags flags, std::size_t offset, std::size_t size);
  /// Uses the part of an SVM allocation that the host pointer names.
  Buffer(Memory& svm, const MemoryOptions& options, std::size_t size);

  [[nodiscard]] cl_mem_object_type type() const override { return CL_MEM_OBJECT_BUFFER; }
};

} // namespace mppasim::core
