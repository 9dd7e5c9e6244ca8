#include "runtime/api/command.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory.h"
#include "runtime/core/limits.h"
#include "runtime/core/svm.h"

namespace mppasim::api {
namespace {

using core::DevicePointer;

cl_mem createBufferWithProperties(cl_context handle, const cl_mem_properties* properties,
                                  cl_mem_flags flags, size_t size, void* hostPointer) {
  const Ref<core::Context> context = resolve(handle);
  const core::MemoryOptions options = parseMemoryOptions(properties, flags, hostPointer);
  require(size != 0, CL_INVALID_BUFFER_SIZE, "the size is 0");
  requireAllocatable(context->chip(), size, CL_INVALID_BUFFER_SIZE);
  if ((flags & CL_MEM_USE_HOST_PTR) != 0 && context->svm().find(hostPointer)) {
    const DevicePointer shared = context->svm().locate(hostPointer, size, CL_INVALID_BUFFER_SIZE);
    return handOut<cl_mem>(core::Object::make<core::Buffer>(*shared.memory, options, size));
  }
  return handOut<cl_mem>(core::Object::make<core::Buffer>(*context, options, size));
}

cl_mem createBuffer(cl_context context, cl_mem_flags flags, size_t size, void* hostPointer) {
  return createBufferWithProperties(context, nullptr, flags, size, hostPointer);
}

cl_mem createSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                       const void* description) {
  const Ref<core::Buffer> parent = asBuffer(resolve(handle));
  require(parent->parent() == nullptr, CL_INVALID_MEM_OBJECT, "the buffer is a sub-buffer itself");
  const cl_mem_flags inherited = inheritFlags(*parent, flags);
  require(type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE,
          "{:#x} is not CL_BUFFER_CREATE_TYPE_REGION", type);
  require(description != nullptr, CL_INVALID_VALUE, "the region is NULL");
  const auto [origin, size] = *static_cast<const cl_buffer_region*>(description);
  require(size != 0, CL_INVALID_BUFFER_SIZE, "the size is 0");
  placeInBuffer(parent, origin, size);
  require(origin % core::limits::bufferAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
          "origin {} is not a multiple of {} bytes", origin, core::limits::bufferAlignment);
  return handOut<cl_mem>(core::Object::make<core::Buffer>(*parent, inherited, origin, size));
}

BoxSize shapeOfRectangle(const size_t* region) {
  require(region != nullptr, CL_INVALID_VALUE, "the region is NULL");
  require(region[0] != 0 && region[1] != 0 && region[2] != 0, CL_INVALID_VALUE,
          "the region {}x{}x{} is empty", region[0], region[1], region[2]);
  return {region[0], region[1], region[2]};
}

/// One side of a rectangular transfer.
class Rectangle {
public:
  Rectangle(const size_t* origin, const BoxSize& shape, size_t rowPitch, size_t slicePitch)
      : rowPitch_(rowPitch == 0 ? shape.rowBytes : rowPitch) {
    require(origin != nullptr, CL_INVALID_VALUE, "an origin is NULL");
    require(rowPitch_ >= shape.rowBytes, CL_INVALID_VALUE,
            "row pitch {} is less than the region's width, {}", rowPitch_, shape.rowBytes);
    const size_t tightSlice = saturatedProduct(rowPitch_, shape.rows);
    slicePitch_ = slicePitch == 0 ? tightSlice : slicePitch;
    require(slicePitch_ >= tightSlice, CL_INVALID_VALUE,
            "slice pitch {} is less than {} rows of {} bytes", slicePitch_, shape.rows, rowPitch_);
    offset_ = offsetOf(origin[0], origin[1], origin[2]);
    span_ = offsetOf(shape.rowBytes, shape.rows - 1, shape.slices - 1);
  }

  [[nodiscard]] DevicePointer in(const Ref<core::Buffer>& buffer) const {
    return {buffer, {placeInBuffer(buffer, offset_, span_).place.start, rowPitch_, slicePitch_}};
  }

  [[nodiscard]] PitchedPointer onHost(const void* pointer) const {
    require(saturatedSum(offset_, span_) <= hugeSize / 2, CL_INVALID_VALUE,
            "the host's region reaches past the end of memory");
    return {hostBytes(pointer) + offset_, rowPitch_, slicePitch_};
  }

  [[nodiscard]] bool sharesAPitchWith(const Rectangle& other) const {
    return rowPitch_ == other.rowPitch_ || slicePitch_ == other.slicePitch_;
  }

private:
  [[nodiscard]] size_t offsetOf(size_t x, size_t y, size_t z) const {
    return saturatedSum(
        x, saturatedSum(saturatedProduct(y, rowPitch_), saturatedProduct(z, slicePitch_)));
  }

  size_t rowPitch_;
  size_t slicePitch_ = 0;
  size_t offset_ = 0;
  size_t span_ = 0;
};

void enqueueReadBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, size_t offset,
                       size_t size, void* pointer, cl_uint waitCount, const cl_event* waitList,
                       cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const DevicePointer from = placeInBuffer(command.buffer(handle), offset, size);
  const PitchedPointer to{hostBytes(pointer)};
  requireHostMayRead(*from.memory);
  command.submit(CL_COMMAND_READ_BUFFER, readWork(command.device(), from, to, {size}), blocking);
}

void enqueueWriteBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, size_t offset,
                        size_t size, const void* pointer, cl_uint waitCount,
                        const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const DevicePointer to = placeInBuffer(command.buffer(handle), offset, size);
  const PitchedPointer from{hostBytes(pointer)};
  requireHostMayWrite(*to.memory);
  command.submit(CL_COMMAND_WRITE_BUFFER, writeWork(command.device(), from, to, {size}), blocking);
}

void enqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem destination,
                       size_t sourceOffset, size_t destinationOffset, size_t size,
                       cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const DevicePointer from = placeInBuffer(command.buffer(source), sourceOffset, size);
  const DevicePointer to = placeInBuffer(command.buffer(destination), destinationOffset, size);
  requireNoOverlap(from, to, {size});
  command.submit(CL_COMMAND_COPY_BUFFER, copyWork(command.device(), from, to, {size}));
}

void enqueueReadBufferRect(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                           const size_t* bufferOrigin, const size_t* hostOrigin,
                           const size_t* region, size_t bufferRowPitch, size_t bufferSlicePitch,
                           size_t hostRowPitch, size_t hostSlicePitch, void* pointer,
                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const Ref<core::Buffer> buffer = command.buffer(handle);
  const BoxSize shape = shapeOfRectangle(region);
  const DevicePointer from =
      Rectangle(bufferOrigin, shape, bufferRowPitch, bufferSlicePitch).in(buffer);
  const PitchedPointer to =
      Rectangle(hostOrigin, shape, hostRowPitch, hostSlicePitch).onHost(pointer);
  requireHostMayRead(*buffer);
  command.submit(CL_COMMAND_READ_BUFFER_RECT, readWork(command.device(), from, to, shape),
                 blocking);
}

void enqueueWriteBufferRect(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                            const size_t* bufferOrigin, const size_t* hostOrigin,
                            const size_t* region, size_t bufferRowPitch, size_t bufferSlicePitch,
                            size_t hostRowPitch, size_t hostSlicePitch, const void* pointer,
                            cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const Ref<core::Buffer> buffer = command.buffer(handle);
  const BoxSize shape = shapeOfRectangle(region);
  const DevicePointer to =
      Rectangle(bufferOrigin, shape, bufferRowPitch, bufferSlicePitch).in(buffer);
  const PitchedPointer from =
      Rectangle(hostOrigin, shape, hostRowPitch, hostSlicePitch).onHost(pointer);
  requireHostMayWrite(*buffer);
  command.submit(CL_COMMAND_WRITE_BUFFER_RECT, writeWork(command.device(), from, to, shape),
                 blocking);
}

void enqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem destination,
                           const size_t* sourceOrigin, const size_t* destinationOrigin,
                           const size_t* region, size_t sourceRowPitch, size_t sourceSlicePitch,
                           size_t destinationRowPitch, size_t destinationSlicePitch,
                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const BoxSize shape = shapeOfRectangle(region);
  const Rectangle read(sourceOrigin, shape, sourceRowPitch, sourceSlicePitch);
  const Rectangle written(destinationOrigin, shape, destinationRowPitch, destinationSlicePitch);
  const DevicePointer from = read.in(command.buffer(source));
  const DevicePointer to = written.in(command.buffer(destination));
  require(source != destination || read.sharesAPitchWith(written), CL_INVALID_VALUE,
          "a copy within a buffer can't change both pitches");
  requireNoOverlap(from, to, shape);
  command.submit(CL_COMMAND_COPY_BUFFER_RECT, copyWork(command.device(), from, to, shape));
}

void enqueueFillBuffer(cl_command_queue queue, cl_mem handle, const void* pattern,
                       size_t patternSize, size_t offset, size_t size, cl_uint waitCount,
                       const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const DevicePointer to = placeInBuffer(command.buffer(handle), offset, size);
  command.submit(
      CL_COMMAND_FILL_BUFFER,
      fillWork(command.device(), to, {size}, parsePattern(pattern, patternSize, offset, size)));
}

void* enqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                       size_t offset, size_t size, cl_uint waitCount, const cl_event* waitList,
                       cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const DevicePointer mapped = placeInBuffer(command.buffer(handle), offset, size);
  require(size != 0, CL_INVALID_VALUE, "the size is 0");
  return command.submitMap(CL_COMMAND_MAP_BUFFER, *mapped.memory, {mapped.place, {size}, flags},
                           blocking);
}

} // namespace

void addBufferEntries(cl_icd_dispatch& table) {
  table.clCreateBuffer = entry<"clCreateBuffer", createBuffer>;
  table.clCreateBufferWithProperties =
      entry<"clCreateBufferWithProperties", createBufferWithProperties>;
  table.clCreateSubBuffer = entry<"clCreateSubBuffer", createSubBuffer>;
  table.clEnqueueReadBuffer = entry<"clEnqueueReadBuffer", enqueueReadBuffer>;
  table.clEnqueueWriteBuffer = entry<"clEnqueueWriteBuffer", enqueueWriteBuffer>;
  table.clEnqueueCopyBuffer = entry<"clEnqueueCopyBuffer", enqueueCopyBuffer>;
  table.clEnqueueReadBufferRect = entry<"clEnqueueReadBufferRect", enqueueReadBufferRect>;
  table.clEnqueueWriteBufferRect = entry<"clEnqueueWriteBufferRect", enqueueWriteBufferRect>;
  table.clEnqueueCopyBufferRect = entry<"clEnqueueCopyBufferRect", enqueueCopyBufferRect>;
  table.clEnqueueFillBuffer = entry<"clEnqueueFillBuffer", enqueueFillBuffer>;
  table.clEnqueueMapBuffer = entry<"clEnqueueMapBuffer", enqueueMapBuffer>;
}

} // namespace mppasim::api
