#include "runtime/api/command.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory.h"
#include "runtime/core/image_format.h"

namespace mppasim::api {
namespace {

using core::Coordinates;
using core::DevicePointer;

/// A checked part of an image.
class ImageRegion {
public:
  ImageRegion(Ref<core::Image> image, const size_t* origin, const size_t* region)
      : image_(std::move(image)), origin_(coordinatesIn(*image_, origin)),
        size_(coordinatesIn(*image_, region)) {
    const Coordinates& whole = geometry().size;
    for (size_t axis = 0; axis < size_.size(); ++axis)
      require(size_[axis] != 0 && saturatedSum(origin_[axis], size_[axis]) <= whole[axis],
              CL_INVALID_VALUE,
              "{}x{}x{} pixels at ({}, {}, {}) are not a part of the image's {}x{}x{}", size_[0],
              size_[1], size_[2], origin_[0], origin_[1], origin_[2], whole[0], whole[1], whole[2]);
  }

  [[nodiscard]] core::Image& image() const { return *image_; }
  [[nodiscard]] const core::ImageGeometry& geometry() const { return image_->geometry(); }
  [[nodiscard]] BoxSize shape() const { return geometry().shapeOf(size_); }

  [[nodiscard]] DevicePointer place() const { return {image_, image_->placeOf(origin_)}; }

  /// With the layers of a 1D array as rows, which is what they are copied to and from.
  [[nodiscard]] DevicePointer placeAsGiven() const {
    DevicePointer given = place();
    if (image_->type() == CL_MEM_OBJECT_IMAGE1D_ARRAY)
      given.place.rowPitch = given.place.slicePitch;
    return given;
  }

  /// Where the same pixels are in the host's memory.
  [[nodiscard]] PitchedPointer onHost(const void* pointer, size_t rowPitch,
                                      size_t slicePitch) const {
    const size_t row = rowPitch == 0 ? shape().rowBytes : rowPitch;
    const size_t tightSlice = saturatedProduct(row, shape().rows);
    const size_t slice = slicePitch == 0 ? tightSlice : slicePitch;
    require(row >= shape().rowBytes && slice >= tightSlice, CL_INVALID_VALUE,
            "pitches {} and {} are too small for {} rows of {} bytes", rowPitch, slicePitch,
            shape().rows, shape().rowBytes);
    return {hostBytes(pointer), row, slice};
  }

  /// Where the same pixels are in a buffer, without gaps.
  [[nodiscard]] DevicePointer inBuffer(const Ref<core::Buffer>& buffer, size_t offset) const {
    require(image_->parent() != buffer.get(), CL_INVALID_MEM_OBJECT,
            "the image was made from this very buffer");
    return {buffer, onHost(placeInBuffer(buffer, offset, shape().bytes()).place.start, 0, 0)};
  }

private:
  /// The API gives the layer of a 1D array second.
  static Coordinates coordinatesIn(const core::Image& image, const size_t* values) {
    require(values != nullptr, CL_INVALID_VALUE, "an origin or a region is NULL");
    if (image.type() == CL_MEM_OBJECT_IMAGE1D_ARRAY)
      return {values[0], values[2], values[1]};
    return {values[0], values[1], values[2]};
  }

  Ref<core::Image> image_;
  Coordinates origin_;
  Coordinates size_;
};

void enqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                      const size_t* region, size_t rowPitch, size_t slicePitch, void* pointer,
                      cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const ImageRegion from(command.image(image), origin, region);
  const PitchedPointer to = from.onHost(pointer, rowPitch, slicePitch);
  requireHostMayRead(from.image());
  command.submit(CL_COMMAND_READ_IMAGE, readWork(command.device(), from.place(), to, from.shape()),
                 blocking);
}

void enqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                       const size_t* region, size_t rowPitch, size_t slicePitch,
                       const void* pointer, cl_uint waitCount, const cl_event* waitList,
                       cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const ImageRegion to(command.image(image), origin, region);
  const PitchedPointer from = to.onHost(pointer, rowPitch, slicePitch);
  requireHostMayWrite(to.image());
  command.submit(CL_COMMAND_WRITE_IMAGE, writeWork(command.device(), from, to.place(), to.shape()),
                 blocking);
}

void enqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem destination,
                      const size_t* sourceOrigin, const size_t* destinationOrigin,
                      const size_t* region, cl_uint waitCount, const cl_event* waitList,
                      cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const ImageRegion from(command.image(source), sourceOrigin, region);
  const ImageRegion to(command.image(destination), destinationOrigin, region);
  require(core::isSameFormat(from.geometry().format, to.geometry().format),
          CL_IMAGE_FORMAT_MISMATCH, "the images have different formats");
  const DevicePointer read = from.placeAsGiven();
  const DevicePointer written = to.placeAsGiven();
  const BoxSize shape = from.geometry().shapeOf({region[0], region[1], region[2]});
  requireNoOverlap(read, written, shape);
  command.submit(CL_COMMAND_COPY_IMAGE, copyWork(command.device(), read, written, shape));
}

void enqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                              const size_t* origin, const size_t* region, size_t offset,
                              cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const ImageRegion from(command.image(image), origin, region);
  const DevicePointer to = from.inBuffer(command.buffer(buffer), offset);
  command.submit(CL_COMMAND_COPY_IMAGE_TO_BUFFER,
                 copyWork(command.device(), from.place(), to, from.shape()));
}

void enqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                              const size_t* origin, const size_t* region, cl_uint waitCount,
                              const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const ImageRegion to(command.image(image), origin, region);
  const DevicePointer from = to.inBuffer(command.buffer(buffer), offset);
  command.submit(CL_COMMAND_COPY_BUFFER_TO_IMAGE,
                 copyWork(command.device(), from, to.place(), to.shape()));
}

void enqueueFillImage(cl_command_queue queue, cl_mem image, const void* color, const size_t* origin,
                      const size_t* region, cl_uint waitCount, const cl_event* waitList,
                      cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const ImageRegion to(command.image(image), origin, region);
  require(color != nullptr, CL_INVALID_VALUE, "the colour is NULL");
  command.submit(CL_COMMAND_FILL_IMAGE, fillWork(command.device(), to.place(), to.shape(),
                                                 core::packPixel(to.geometry().format, color)));
}

void* enqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                      const size_t* origin, const size_t* region, size_t* rowPitch,
                      size_t* slicePitch, cl_uint waitCount, const cl_event* waitList,
                      cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const ImageRegion mapped(command.image(image), origin, region);
  const bool hasSlices = mapped.geometry().hasSlices();
  require(rowPitch != nullptr && (slicePitch != nullptr || !hasSlices), CL_INVALID_VALUE,
          "there is nowhere to put the image's pitches");
  const PitchedPointer place = mapped.place().place;
  *rowPitch = place.rowPitch;
  storeIfWanted(slicePitch, hasSlices ? place.slicePitch : 0);
  return command.submitMap(CL_COMMAND_MAP_IMAGE, mapped.image(), {place, mapped.shape(), flags},
                           blocking);
}

} // namespace

void addImageCommandEntries(cl_icd_dispatch& table) {
  table.clEnqueueReadImage = entry<"clEnqueueReadImage", enqueueReadImage>;
  table.clEnqueueWriteImage = entry<"clEnqueueWriteImage", enqueueWriteImage>;
  table.clEnqueueCopyImage = entry<"clEnqueueCopyImage", enqueueCopyImage>;
  table.clEnqueueCopyImageToBuffer = entry<"clEnqueueCopyImageToBuffer", enqueueCopyImageToBuffer>;
  table.clEnqueueCopyBufferToImage = entry<"clEnqueueCopyBufferToImage", enqueueCopyBufferToImage>;
  table.clEnqueueFillImage = entry<"clEnqueueFillImage", enqueueFillImage>;
  table.clEnqueueMapImage = entry<"clEnqueueMapImage", enqueueMapImage>;
}

} // namespace mppasim::api
