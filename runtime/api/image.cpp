#include "runtime/api/entry.h"
#include "runtime/api/info.h"
#include "runtime/api/memory.h"
#include "runtime/core/image_format.h"
#include "runtime/core/limits.h"

namespace mppasim::api {
namespace {

using core::Coordinates;
using core::ImageGeometry;

/// The largest size of a type of image; nothing if it is no such type.
std::optional<Coordinates> largestImage(cl_mem_object_type type) {
  using namespace core::limits;
  switch (type) {
  case CL_MEM_OBJECT_IMAGE1D: return {{image2dSize, 1, 1}};
  case CL_MEM_OBJECT_IMAGE1D_BUFFER: return {{imageBufferPixels, 1, 1}};
  case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {{image2dSize, 1, imageArraySize}};
  case CL_MEM_OBJECT_IMAGE2D: return {{image2dSize, image2dSize, 1}};
  case CL_MEM_OBJECT_IMAGE2D_ARRAY: return {{image2dSize, image2dSize, imageArraySize}};
  case CL_MEM_OBJECT_IMAGE3D: return {{image3dSize, image3dSize, image3dSize}};
  default: return std::nullopt;
  }
}

void parseImageSize(ImageGeometry& geometry, const cl_image_desc& description, cl_int error) {
  const std::optional<Coordinates> largest = largestImage(geometry.type);
  require(largest.has_value(), CL_INVALID_IMAGE_DESCRIPTOR, "{:#x} is not a type of image",
          geometry.type);
  Coordinates& size = geometry.size;
  size[0] = description.image_width;
  if (geometry.hasRows())
    size[1] = description.image_height;
  if (geometry.hasSlices())
    size[2] = geometry.isArray() ? description.image_array_size : description.image_depth;
  require(std::ranges::count(size, 0) == 0, error, "an image of {}x{}x{} pixels is empty", size[0],
          size[1], size[2]);
  require(std::ranges::equal(size, *largest, std::less_equal()), CL_INVALID_IMAGE_SIZE,
          "an image of {}x{}x{} pixels exceeds the limit for its type, {}x{}x{}", size[0], size[1],
          size[2], (*largest)[0], (*largest)[1], (*largest)[2]);
}

void parseImagePitches(ImageGeometry& geometry, const cl_image_desc& description,
                       bool hasHostPointer, cl_int error) {
  const size_t rowPitch = description.image_row_pitch;
  const size_t slicePitch = geometry.hasSlices() ? description.image_slice_pitch : 0;
  require(hasHostPointer || description.buffer != nullptr || (rowPitch == 0 && slicePitch == 0),
          error, "pitches are given, but no host pointer");
  const size_t tightRow = geometry.size[0] * geometry.pixelSize;
  geometry.rowPitch = rowPitch == 0 ? tightRow : rowPitch;
  require(geometry.rowPitch >= tightRow && geometry.rowPitch % geometry.pixelSize == 0, error,
          "row pitch {} must be at least {} and a multiple of the pixel's size, {}", rowPitch,
          tightRow, geometry.pixelSize);
  const size_t tightSlice = saturatedProduct(geometry.rowPitch, geometry.size[1]);
  geometry.slicePitch = slicePitch == 0 ? tightSlice : slicePitch;
  require(geometry.slicePitch >= tightSlice && slicePitch % geometry.rowPitch == 0, error,
          "slice pitch {} must be at least {} and a multiple of the row pitch, {}", slicePitch,
          tightSlice, geometry.rowPitch);
}

ImageGeometry parseGeometry(const cl_image_format* format, const cl_image_desc* description,
                            bool hasHostPointer, cl_int error) {
  require(format != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is NULL");
  const auto [order, channelType] = *format;
  require(core::pixelSize(*format) != 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "channel order {:#x} with type {:#x} is no format", order, channelType);
  require(description != nullptr, CL_INVALID_IMAGE_DESCRIPTOR, "the description is NULL");
  require(description->num_mip_levels == 0 && description->num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR, "mipmaps and multisampling are not supported");
  ImageGeometry geometry{description->image_type, *format, core::pixelSize(*format)};
  parseImageSize(geometry, *description, error);
  parseImagePitches(geometry, *description, hasHostPointer, error);
  require(core::isSupported(*format, geometry.type), CL_IMAGE_FORMAT_NOT_SUPPORTED,
          "channel order {:#x} with type {:#x} is not supported", order, channelType);
  return geometry;
}

void requireBufferHolds(const core::Memory& buffer, const ImageGeometry& geometry) {
  const bool isRow = geometry.type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  require(isRow || geometry.type == CL_MEM_OBJECT_IMAGE2D, CL_INVALID_IMAGE_DESCRIPTOR,
          "only a 1D buffer image or a 2D image can be made from a buffer");
  require(geometry.slicePitch <= buffer.size(),
          isRow ? CL_INVALID_IMAGE_SIZE : CL_INVALID_IMAGE_DESCRIPTOR,
          "the image has {} bytes, but its buffer only {}", geometry.slicePitch, buffer.size());
}

/// The geometry of `original` in the format that is wanted.
ImageGeometry reinterpretImage(ImageGeometry original, const ImageGeometry& wanted) {
  require(original.type == CL_MEM_OBJECT_IMAGE2D && wanted.type == original.type &&
              wanted.size == original.size,
          CL_INVALID_IMAGE_DESCRIPTOR, "an image and its view must be 2D and of one size");
  require(core::canShareAnImage(original.format, wanted.format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "a view's format may differ only in being sRGB or a depth");
  original.format = wanted.format;
  return original;
}

/// An image whose pixels are those of a buffer or of another image.
cl_mem makeImageView(const core::Context& context, cl_mem handle, core::MemoryOptions options,
                     ImageGeometry geometry) {
  const Ref<core::Memory> pixels = resolve(handle, CL_INVALID_IMAGE_DESCRIPTOR);
  require(pixels->type() != CL_MEM_OBJECT_PIPE && &pixels->context() == &context,
          CL_INVALID_IMAGE_DESCRIPTOR,
          "the pixels must be in a buffer or image of the same context");
  if (const auto image = pixels.as<core::Image>())
    geometry = reinterpretImage(image->geometry(), geometry);
  else
    requireBufferHolds(*pixels, geometry);
  options.flags = inheritFlags(*pixels, options.flags);
  return handOut<cl_mem>(core::Object::make<core::Image>(*pixels, options, geometry));
}

/// `sizeError` is for an empty size or a wrong pitch, where OpenCL 1.1's functions differ.
cl_mem makeImage(cl_context handle, const cl_mem_properties* properties, cl_mem_flags flags,
                 const cl_image_format* format, const cl_image_desc* description, void* hostPointer,
                 cl_int sizeError) {
  const Ref<core::Context> context = resolve(handle);
  core::MemoryOptions options = parseMemoryOptions(properties, flags, hostPointer);
  const ImageGeometry geometry =
      parseGeometry(format, description, hostPointer != nullptr, sizeError);
  if (geometry.type == CL_MEM_OBJECT_IMAGE1D_BUFFER || description->buffer != nullptr) {
    options.flags = flags; // Its default is the buffer's flags.
    return makeImageView(*context, description->buffer, std::move(options), geometry);
  }
  if ((flags & CL_MEM_USE_HOST_PTR) != 0)
    requireAllocatable(context->chip(), saturatedProduct(geometry.slicePitch, geometry.size[2]),
                       CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return handOut<cl_mem>(core::Object::make<core::Image>(*context, options, geometry));
}

cl_mem createImageWithProperties(cl_context context, const cl_mem_properties* properties,
                                 cl_mem_flags flags, const cl_image_format* format,
                                 const cl_image_desc* description, void* hostPointer) {
  return makeImage(context, properties, flags, format, description, hostPointer,
                   CL_INVALID_IMAGE_DESCRIPTOR);
}

cl_mem createImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                   const cl_image_desc* description, void* hostPointer) {
  return createImageWithProperties(context, nullptr, flags, format, description, hostPointer);
}

cl_mem createImage2d(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     size_t width, size_t height, size_t rowPitch, void* hostPointer) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, rowPitch};
  return makeImage(context, nullptr, flags, format, &description, hostPointer,
                   CL_INVALID_IMAGE_SIZE);
}

cl_mem createImage3d(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     size_t width, size_t height, size_t depth, size_t rowPitch, size_t slicePitch,
                     void* hostPointer) {
  require(depth > 1, CL_INVALID_IMAGE_SIZE, "the depth is {}, and must be above 1", depth);
  const cl_image_desc description{
      CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, rowPitch, slicePitch};
  return makeImage(context, nullptr, flags, format, &description, hostPointer,
                   CL_INVALID_IMAGE_SIZE);
}

void getSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                              cl_uint capacity, cl_image_format* formats, cl_uint* count) {
  resolve(context);
  requireValidFlags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
  require(largestImage(type).has_value(), CL_INVALID_VALUE, "{:#x} is not a type of image", type);
  deliverList(core::supportedImageFormats(type), capacity, formats, count);
}

Info imageInfo(core::Memory& memory, cl_image_info name) {
  const ImageGeometry& geometry = asImage(Ref(memory))->geometry();
  const auto [width, height, slices] = geometry.size;
  switch (name) {
  case CL_IMAGE_FORMAT: return Info::of<cl_image_format>(geometry.format);
  case CL_IMAGE_ELEMENT_SIZE: return Info::of<size_t>(geometry.pixelSize);
  case CL_IMAGE_ROW_PITCH: return Info::of<size_t>(geometry.rowPitch);
  case CL_IMAGE_SLICE_PITCH:
    return Info::of<size_t>(geometry.hasSlices() ? geometry.slicePitch : 0);
  case CL_IMAGE_WIDTH: return Info::of<size_t>(width);
  case CL_IMAGE_HEIGHT: return Info::of<size_t>(geometry.hasRows() ? height : 0);
  case CL_IMAGE_DEPTH: return Info::of<size_t>(geometry.type == CL_MEM_OBJECT_IMAGE3D ? slices : 0);
  case CL_IMAGE_ARRAY_SIZE: return Info::of<size_t>(geometry.isArray() ? slices : 0);
  case CL_IMAGE_BUFFER: return Info::handle<cl_mem>(memory.parent());
  case CL_IMAGE_NUM_MIP_LEVELS:
  case CL_IMAGE_NUM_SAMPLES: return Info::of<cl_uint>(0);
  default: failUnknownQuery(name);
  }
}

} // namespace

void addImageEntries(cl_icd_dispatch& table) {
  table.clCreateImage = entry<"clCreateImage", createImage>;
  table.clCreateImageWithProperties =
      entry<"clCreateImageWithProperties", createImageWithProperties>;
  table.clCreateImage2D = entry<"clCreateImage2D", createImage2d>;
  table.clCreateImage3D = entry<"clCreateImage3D", createImage3d>;
  table.clGetSupportedImageFormats = entry<"clGetSupportedImageFormats", getSupportedImageFormats>;
  table.clGetImageInfo = entry<"clGetImageInfo", query<cl_mem, imageInfo>>;
}

} // namespace mppasim::api
