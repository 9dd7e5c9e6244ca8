// The checks that buffers and images share.
#pragma once

#include "runtime/api/handles.h"
#include "runtime/core/image.h"
#include "runtime/core/pipe.h"
#include "runtime/core/transfers.h"

#include <limits>

namespace mppasim::api {

// Sizes from the host stop at the largest size instead of wrapping, and so fail any bounds check.

constexpr size_t hugeSize = std::numeric_limits<size_t>::max();
constexpr size_t saturatedSum(size_t a, size_t b) { return a > hugeSize - b ? hugeSize : a + b; }
constexpr size_t saturatedProduct(size_t a, size_t b) {
  return b != 0 && a > hugeSize / b ? hugeSize : a * b;
}

Ref<core::Buffer> asBuffer(const Ref<core::Memory>& memory);
Ref<core::Image> asImage(const Ref<core::Memory>& memory);
Ref<core::Pipe> asPipe(const Ref<core::Memory>& memory);

void requireValidFlags(cl_mem_flags flags);
/// For an object with memory of its own.
core::MemoryOptions parseMemoryOptions(const cl_mem_properties* properties, cl_mem_flags flags,
                                       void* hostPointer);
/// The flags of a sub-buffer or an image that is a view of `parent`.
cl_mem_flags inheritFlags(const core::Memory& parent, cl_mem_flags flags);
/// Refuses with `error` more than the device's whole memory.
void requireAllocatable(const config::Device& chip, size_t size, cl_int error);

void requireValidMigrationFlags(cl_mem_migration_flags flags);
/// The pattern for a fill of `size` bytes from `start`.
std::vector<std::byte> parsePattern(const void* pattern, size_t patternSize, size_t start,
                                    size_t size);

void requireHostMayRead(const core::Memory& memory);
void requireHostMayWrite(const core::Memory& memory);

/// Throws if `pointer` is null.
std::byte* hostBytes(const void* pointer);
/// Throws unless the bytes lie in the buffer.
core::DevicePointer placeInBuffer(const Ref<core::Buffer>& buffer, size_t offset, size_t size);
void requireNoOverlap(const core::DevicePointer& from, const core::DevicePointer& to,
                      const BoxSize& shape);

} // namespace mppasim::api
