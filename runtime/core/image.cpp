#include "runtime/core/image.h"

namespace mppasim::core {
namespace {

ImageGeometry storedGeometry(ImageGeometry geometry, cl_mem_flags flags) {
  if ((flags & CL_MEM_USE_HOST_PTR) == 0) {
    geometry.rowPitch = geometry.size[0] * geometry.pixelSize;
    geometry.slicePitch = geometry.rowPitch * geometry.size[1];
  }
  return geometry;
}

std::size_t bytesOf(const ImageGeometry& geometry) {
  return geometry.slicePitch * geometry.size[2];
}

} // namespace

Image::Image(Context& context, const MemoryOptions& options, const ImageGeometry& geometry)
    : Memory(context, options, bytesOf(storedGeometry(geometry, options.flags))),
      geometry_(storedGeometry(geometry, options.flags)) {
  if ((options.flags & CL_MEM_COPY_HOST_PTR) != 0)
    copyBox({static_cast<std::byte*>(options.hostPointer), geometry.rowPitch, geometry.slicePitch},
            placeOf({0, 0, 0}), geometry.shapeOf(geometry.size));
}

Image::Image(Memory& pixels, const MemoryOptions& options, const ImageGeometry& geometry)
    : Memory(pixels, options, 0, bytesOf(geometry)), geometry_(geometry) {}

PitchedPointer Image::placeOf(const Coordinates& origin) const {
  PitchedPointer place{data(), geometry_.rowPitch, geometry_.slicePitch};
  place.start = place.row(origin[1], origin[2]) + (origin[0] * geometry_.pixelSize);
  return place;
}

abi::ImageLayout Image::layout() const {
  const auto [width, height, slices] = geometry_.size;
  return {.width = width,
          .height = height,
          .depth = geometry_.isArray() ? 1 : slices,
          .arraySize = geometry_.isArray() ? slices : 1,
          .rowPitch = geometry_.rowPitch,
          .slicePitch = geometry_.slicePitch,
          .channelOrder = geometry_.format.image_channel_order,
          .channelType = geometry_.format.image_channel_data_type};
}

} // namespace mppasim::core
