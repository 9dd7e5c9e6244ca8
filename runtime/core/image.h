// Images of every type, all seen as three-dimensional.
#pragma once

#include "device_sim/support/box.h"
#include "runtime/core/memory.h"

#include <array>

namespace mppasim::core {

/// In pixels, rows and slices. The layers of an array are slices, also in a 1D array.
using Coordinates = std::array<std::size_t, 3>;

struct ImageGeometry {
  cl_mem_object_type type = 0;
  cl_image_format format{};
  std::size_t pixelSize = 0;
  Coordinates size{1, 1, 1};
  std::size_t rowPitch = 0;
  std::size_t slicePitch = 0;

  [[nodiscard]] bool isArray() const {
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  }
  [[nodiscard]] bool hasSlices() const { return isArray() || type == CL_MEM_OBJECT_IMAGE3D; }
  [[nodiscard]] bool hasRows() const {
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
           type == CL_MEM_OBJECT_IMAGE3D;
  }
  [[nodiscard]] BoxSize shapeOf(const Coordinates& region) const {
    return {region[0] * pixelSize, region[1], region[2]};
  }
};

class Image final : public Memory {
public:
  /// The geometry's pitches are those of the host's data. The image keeps them only if it uses
  /// that memory.
  Image(Context& context, const MemoryOptions& options, const ImageGeometry& geometry);
  Image(Memory& pixels, const MemoryOptions& options, const ImageGeometry& geometry);

  [[nodiscard]] cl_mem_object_type type() const override { return geometry_.type; }
  [[nodiscard]] const ImageGeometry& geometry() const { return geometry_; }
  [[nodiscard]] PitchedPointer placeOf(const Coordinates& origin) const;
  [[nodiscard]] abi::ImageLayout layout() const;

private:
  ImageGeometry geometry_;
};

} // namespace mppasim::core
