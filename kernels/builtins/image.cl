// Image reads, writes and queries. The format is only known at run time, and so may the sampler be.
#include "kernels/builtins/texel.h"

// Too large to copy into every overload: these are inlined only into the programs that use them.
#define SHARED static

MPPA_PURE ulong __mppa_handle_of_sampler(sampler_t sampler);

/// The texels that a sample takes along one axis, and the share of the higher one.
typedef struct {
  int low;
  int high;
  float weight;
} Span;

HELPER uint addressingMode(uint sampler) { return sampler & AddressingModes; }

HELPER bool isLinear(uint sampler) { return (sampler & CLK_FILTER_LINEAR) != 0; }

/// Brings an index into the image, unless the mode has a border.
HELPER int addressed(int index, int size, uint sampler) {
  if (addressingMode(sampler) == CLK_ADDRESS_CLAMP)
    return index;
  if (addressingMode(sampler) == CLK_ADDRESS_REPEAT)
    index += index < 0 ? size : index >= size ? -size : 0;
  return clamp(index, 0, size - 1);
}

HELPER Span spanAt(int coordinate, int size, uint sampler) {
  const int index = addressed(coordinate, size, sampler);
  return (Span){index, index, 0};
}

HELPER Span spanAt(float coordinate, int size, uint sampler) {
  if (addressingMode(sampler) == CLK_ADDRESS_REPEAT)
    coordinate -= floor(coordinate);
  else if (addressingMode(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
    coordinate = fabs(coordinate - 2 * rint(0.5F * coordinate));
  if (sampler & CLK_NORMALIZED_COORDS_TRUE)
    coordinate *= size;
  if (isLinear(sampler))
    coordinate -= 0.5F;

  // Anything further out is addressed alike, and might not fit an int.
  coordinate = clamp(coordinate, -2.0F, 0x1p30F);
  const int index = (int)floor(coordinate);
  return (Span){addressed(index, size, sampler), addressed(index + 1, size, sampler),
                isLinear(sampler) ? coordinate - floor(coordinate) : 0};
}

HELPER Span layerAt(ulong image, int coordinate) {
  return spanAt(coordinate, FIELD(image, arraySize), CLK_ADDRESS_CLAMP_TO_EDGE);
}

HELPER Span layerAt(ulong image, float coordinate) {
  return layerAt(image, convert_int_sat_rte(coordinate));
}

HELPER uint4 channelsOrBorder(ulong image, int3 position) {
  if (contains(image, position))
    return loadChannels(image, position);
  return 0;
}

// Each kind of colour (f, h, i or ui) has a function from channels, one that samples, and a write.

HELPER float4 withOrder(ulong image, float4 channels) {
  return as_float4(colourOf(image, as_uint4(channels), as_uint(1.0F)));
}

SHARED float4 colourf(ulong image, uint4 channels) {
  return withOrder(image, decodeFloats(image, channels));
}

SHARED int4 colouri(ulong image, uint4 channels) {
  return as_int4(colourOf(image, as_uint4(signExtended(image, channels)), 1));
}

SHARED uint4 colourui(ulong image, uint4 channels) { return colourOf(image, channels, 1); }

SHARED uint4 fetch(ulong image, int3 position) { return loadChannels(image, position); }

SHARED uint4 fetchNearest(ulong image, int3 position) { return channelsOrBorder(image, position); }

/// Blends the first `corners` corners of a box, with x varying fastest.
SHARED float4 blend(ulong image, int corners, int3 low, int3 high, float3 weight) {
  // Starting from -0 leaves a single corner's value as it is, even a zero's sign.
  float4 sum = -0.0F;
#pragma nounroll
  for (int corner = 0; corner < corners; ++corner) {
    const int3 isHigh = (corner & (int3)(1, 2, 4)) != 0;
    const float3 shares = isHigh ? weight : 1 - weight;
    const float4 texel = decodeFloats(image, channelsOrBorder(image, isHigh ? high : low));
    sum = fma((float4)(shares.x * shares.y * shares.z), texel, sum);
  }
  return withOrder(image, sum);
}

HELPER float4 samplef(ulong image, int corners, Span x, Span y, Span z) {
  return blend(image, corners, (int3)(x.low, y.low, z.low), (int3)(x.high, y.high, z.high),
               (float3)(x.weight, y.weight, z.weight));
}

// Integer colours can't be filtered.
HELPER int4 samplei(ulong image, int corners, Span x, Span y, Span z) {
  return colouri(image, fetchNearest(image, (int3)(x.low, y.low, z.low)));
}

HELPER uint4 sampleui(ulong image, int corners, Span x, Span y, Span z) {
  return colourui(image, fetchNearest(image, (int3)(x.low, y.low, z.low)));
}

SHARED void writef(ulong image, int3 position, float4 colour) {
  storeChannels(image, position, channelsOf(image, encodeFloats(image, colour)));
}

SHARED void writei(ulong image, int3 position, int4 colour) {
  const int4 saturated = clamp(colour, ~highestSigned(image), highestSigned(image));
  storeChannels(image, position, channelsOf(image, as_uint4(saturated)));
}

SHARED void writeui(ulong image, int3 position, uint4 colour) {
  storeChannels(image, position, channelsOf(image, min(colour, highestUnsigned(image))));
}

HELPER half4 colourh(ulong image, uint4 channels) {
  return convert_half4(colourf(image, channels));
}
HELPER half4 sampleh(ulong image, int corners, Span x, Span y, Span z) {
  return convert_half4(samplef(image, corners, x, y, z));
}
HELPER void writeh(ulong image, int3 position, half4 colour) {
  writef(image, position, convert_float4(colour));
}

// A depth is the red of a colour.
HELPER float colourDepth(ulong image, uint4 channels) { return colourf(image, channels).x; }
HELPER float sampleDepth(ulong image, int corners, Span x, Span y, Span z) {
  return samplef(image, corners, x, y, z).x;
}
HELPER void writeDepth(ulong image, int3 position, float depth) { writef(image, position, depth); }

#define HANDLE(access, type) __mppa_handle_of_##access##_##type

#define EACH_COLOUR(define, ...)                                                                   \
  define(f, f, float4, __VA_ARGS__) define(i, i, int4, __VA_ARGS__)                                \
      define(ui, ui, uint4, __VA_ARGS__) define(h, h, half4, __VA_ARGS__)
#define DEPTH(define, ...) define(f, Depth, float, __VA_ARGS__)

// `position` and the spans are expressions of the coordinates `at`.

#define READ(suffix, kind, Colour, access, type, Coordinates, position)                            \
  BUILTIN Colour read_image##suffix(access type image, Coordinates at) {                           \
    const ulong handle = HANDLE(access, type)(image);                                              \
    return colour##kind(handle, fetch(handle, position));                                          \
  }

#define WRITE(suffix, kind, Colour, access, type, Coordinates, position)                           \
  BUILTIN void write_image##suffix(access type image, Coordinates at, Colour colour) {             \
    write##kind(HANDLE(access, type)(image), position, colour);                                    \
  }

#define SAMPLE(suffix, kind, Colour, type, Coordinates, corners, x, y, z)                          \
  BUILTIN Colour read_image##suffix(read_only type image, sampler_t sampler, Coordinates at) {     \
    const ulong handle = HANDLE(read_only, type)(image);                                           \
    const uint flags = (uint)__mppa_handle_of_sampler(sampler);                                    \
    return sample##kind(handle, corners, x, y, z);                                                 \
  }

#define ALONG(size, coordinate) spanAt(coordinate, FIELD(handle, size), flags)
#define LAYER(coordinate) layerAt(handle, coordinate)
#define UNUSED_AXIS spanAt(0, 1, CLK_ADDRESS_NONE)

#define SAMPLED(each, type, dimensions, width, ...)                                                \
  each(SAMPLE, type, int##width, 1, __VA_ARGS__)                                                   \
      each(SAMPLE, type, float##width, isLinear(flags) ? 1 << dimensions : 1, __VA_ARGS__)

#define QUERY(Result, name, access, type, which)                                                   \
  BUILTIN Result get_image_##name(access type image) {                                             \
    return (Result)IMAGE_FIELD(HANDLE(access, type)(image), which);                                \
  }

#define QUERIES_1D(access, type)                                                                   \
  MPPA_PURE ulong HANDLE(access, type)(access type image);                                         \
  QUERY(int, width, access, type, width)                                                           \
  QUERY(int, channel_order, access, type, channelOrder)                                            \
  QUERY(int, channel_data_type, access, type, channelType)

#define QUERIES_2D(access, type)                                                                   \
  QUERIES_1D(access, type)                                                                         \
  QUERY(int, height, access, type, height)                                                         \
  BUILTIN int2 get_image_dim(access type image) {                                                  \
    return (int2)(get_image_width(image), get_image_height(image));                                \
  }

#define QUERIES_3D(access, type)                                                                   \
  QUERIES_1D(access, type)                                                                         \
  QUERY(int, height, access, type, height)                                                         \
  QUERY(int, depth, access, type, depth)                                                           \
  BUILTIN int4 get_image_dim(access type image) {                                                  \
    return (int4)(get_image_width(image), get_image_height(image), get_image_depth(image), 0);     \
  }

#define QUERIES_1D_ARRAY(access, type)                                                             \
  QUERIES_1D(access, type)                                                                         \
  QUERY(size_t, array_size, access, type, arraySize)

#define QUERIES_2D_ARRAY(access, type)                                                             \
  QUERIES_2D(access, type)                                                                         \
  QUERY(size_t, array_size, access, type, arraySize)

#define IMAGE(each, type, queries, Coordinates, position)                                          \
  queries(read_only, type);                                                                        \
  queries(write_only, type);                                                                       \
  queries(read_write, type);                                                                       \
  each(READ, read_only, type, Coordinates, position)                                               \
      each(READ, read_write, type, Coordinates, position)                                          \
          each(WRITE, write_only, type, Coordinates, position)                                     \
              each(WRITE, read_write, type, Coordinates, position)

IMAGE(EACH_COLOUR, image1d_t, QUERIES_1D, int, ((int3)(at, 0, 0)))
IMAGE(EACH_COLOUR, image1d_buffer_t, QUERIES_1D, int, ((int3)(at, 0, 0)))
IMAGE(EACH_COLOUR, image1d_array_t, QUERIES_1D_ARRAY, int2, ((int3)(at.x, 0, at.y)))
IMAGE(EACH_COLOUR, image2d_t, QUERIES_2D, int2, ((int3)(at, 0)))
IMAGE(EACH_COLOUR, image2d_array_t, QUERIES_2D_ARRAY, int4, at.xyz)
IMAGE(EACH_COLOUR, image3d_t, QUERIES_3D, int4, at.xyz)
IMAGE(DEPTH, image2d_depth_t, QUERIES_2D, int2, ((int3)(at, 0)))
IMAGE(DEPTH, image2d_array_depth_t, QUERIES_2D_ARRAY, int4, at.xyz)

SAMPLED(EACH_COLOUR, image1d_t, 1, , ALONG(width, at), UNUSED_AXIS, UNUSED_AXIS)
SAMPLED(EACH_COLOUR, image1d_array_t, 1, 2, ALONG(width, at.x), UNUSED_AXIS, LAYER(at.y))
SAMPLED(EACH_COLOUR, image2d_t, 2, 2, ALONG(width, at.x), ALONG(height, at.y), UNUSED_AXIS)
SAMPLED(EACH_COLOUR, image2d_array_t, 2, 4, ALONG(width, at.x), ALONG(height, at.y), LAYER(at.z))
SAMPLED(EACH_COLOUR, image3d_t, 3, 4, ALONG(width, at.x), ALONG(height, at.y), ALONG(depth, at.z))
SAMPLED(DEPTH, image2d_depth_t, 2, 2, ALONG(width, at.x), ALONG(height, at.y), UNUSED_AXIS)
SAMPLED(DEPTH, image2d_array_depth_t, 2, 4, ALONG(width, at.x), ALONG(height, at.y), LAYER(at.z))
