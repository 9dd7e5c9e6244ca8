// Finds an image's texels in memory, and converts between their bits and colours.
//
// An image is known here by its handle's bits. A position is (x, y, slice or layer) for every type
// of image. "Channels" are in the order of memory, a "colour" is RGBA.
#pragma once

#include "kernels/builtins/generic.h"
#include "kernels/builtins/primitives.h"

typedef ushort __attribute__((aligned(1))) UnalignedUshort;
typedef uint __attribute__((aligned(1))) UnalignedUint;
typedef uint2 __attribute__((aligned(1))) UnalignedUint2;
typedef uint4 __attribute__((aligned(1))) UnalignedUint4;

#define FIELD(image, member) ((int)IMAGE_FIELD(image, member))

HELPER bool isSrgb(ulong image) {
  const int order = FIELD(image, channelOrder);
  return (order == CLK_sRGBA) | (order == CLK_sBGRA);
}

HELPER int channelCount(ulong image) {
  const int order = FIELD(image, channelOrder);
  const bool hasFour =
      (order == CLK_RGBA) | (order == CLK_BGRA) | (order == CLK_ARGB) | isSrgb(image);
  const bool hasTwo = (order == CLK_RG) | (order == CLK_RA);
  return hasFour ? 4 : hasTwo ? 2 : 1;
}

HELPER int channelBits(ulong image) {
  const int type = FIELD(image, channelType);
  const bool has8 = (type == CLK_UNORM_INT8) | (type == CLK_SNORM_INT8) |
                    (type == CLK_UNSIGNED_INT8) | (type == CLK_SIGNED_INT8);
  const bool has32 =
      (type == CLK_FLOAT) | (type == CLK_UNSIGNED_INT32) | (type == CLK_SIGNED_INT32);
  return has8 ? 8 : has32 ? 32 : 16;
}

HELPER int texelBytes(ulong image) { return channelCount(image) * channelBits(image) >> 3; }
HELPER uint highestUnsigned(ulong image) { return UINT_MAX >> (32 - channelBits(image)); }
HELPER int highestSigned(ulong image) { return highestUnsigned(image) >> 1; }

HELPER bool contains(ulong image, int3 position) {
  const uint slices = FIELD(image, depth) * FIELD(image, arraySize);
  return ((uint)position.x < (uint)FIELD(image, width)) &
         ((uint)position.y < (uint)FIELD(image, height)) & ((uint)position.z < slices);
}

/// A position outside the image gets an address outside it too, not another row's, so that the
/// access is caught like any other out of bounds.
HELPER global uchar* texelAddress(ulong image, int3 position) {
  const long offset = (long)position.x * texelBytes(image) +
                      position.y * IMAGE_FIELD(image, rowPitch) +
                      position.z * IMAGE_FIELD(image, slicePitch);
  return __mppa_image_pixels(image) + (contains(image, position) ? offset : -(long)sizeof(uint4));
}

/// Gives each channel's bits, zero-extended.
HELPER uint4 loadChannels(ulong image, int3 position) {
  const global uchar* address = texelAddress(image, position);
  const int bytes = texelBytes(image);
  uint4 words = 0;
  if (bytes == 4)
    words.x = *(const global UnalignedUint*)address;
  else if (bytes == 16)
    words = *(const global UnalignedUint4*)address;
  else if (bytes == 8)
    words.xy = *(const global UnalignedUint2*)address;
  else if (bytes == 2)
    words.x = *(const global UnalignedUshort*)address;
  else
    words.x = *address;

  if (channelBits(image) == 8)
    return (uint4)(words.x & 0xff, words.x >> 8 & 0xff, words.x >> 16 & 0xff, words.x >> 24);
  if (channelBits(image) == 16)
    return (uint4)(words.x & 0xffff, words.x >> 16, words.y & 0xffff, words.y >> 16);
  return words;
}

/// Stores the low bits of each channel.
HELPER void storeChannels(ulong image, int3 position, uint4 channels) {
  uint4 words = channels & highestUnsigned(image);
  if (channelBits(image) == 8)
    words.x |= words.y << 8 | words.z << 16 | words.w << 24;
  else if (channelBits(image) == 16)
    words.xy = words.even | words.odd << 16;

  global uchar* address = texelAddress(image, position);
  const int bytes = texelBytes(image);
  if (bytes == 4)
    *(global UnalignedUint*)address = words.x;
  else if (bytes == 16)
    *(global UnalignedUint4*)address = words;
  else if (bytes == 8)
    *(global UnalignedUint2*)address = words.xy;
  else if (bytes == 2)
    *(global UnalignedUshort*)address = words.x;
  else
    *address = words.x;
}

/// `one` is the bits of an opaque alpha. Channels of zero give the border colour.
HELPER uint4 colourOf(ulong image, uint4 channels, uint one) {
  switch (FIELD(image, channelOrder)) {
  case CLK_DEPTH:
  case CLK_R: return (uint4)(channels.x, 0, 0, one);
  case CLK_A: return (uint4)(0, 0, 0, channels.x);
  case CLK_RG: return (uint4)(channels.xy, 0, one);
  case CLK_RA: return (uint4)(channels.x, 0, 0, channels.y);
  case CLK_sBGRA:
  case CLK_BGRA: return channels.zyxw;
  case CLK_ARGB: return channels.yzwx;
  case CLK_INTENSITY: return channels.xxxx;
  case CLK_LUMINANCE: return (uint4)(channels.xxx, one);
  default: return channels;
  }
}

HELPER uint4 channelsOf(ulong image, uint4 colour) {
  switch (FIELD(image, channelOrder)) {
  case CLK_RA: return colour.xwzy;
  case CLK_sBGRA:
  case CLK_BGRA: return colour.zyxw;
  case CLK_A:
  case CLK_ARGB: return colour.wxyz;
  default: return colour;
  }
}

HELPER int4 signExtended(ulong image, uint4 channels) {
  const int spare = 32 - channelBits(image);
  return as_int4(channels << spare) >> spare;
}

// sRGB's powers are polynomials in a root, good to 0.1 of a step of 8 bits. A call of `pow` would
// weigh on every kernel that uses an image, since the format is only known at run time.

HELPER float3 linearFromSrgb(float3 coded) {
  const float3 base = (coded + 0.055F) / 1.055F;
  const float3 x = sqrt(base) - 1;
  const float3 high = (0.061613778F * x + 0.024172828F) * x + 0.043969756F;
  const float3 factor = ((high * x - 0.078885069F) * x + 0.80001581F) * x + 1; // base ^ 0.4
  return coded <= 0.04045F ? coded / 12.92F : base * base * factor;
}

HELPER float3 srgbFromLinear(float3 linear) {
  const float3 x = sqrt(sqrt(linear > 1 ? 1 : linear)) - 1;
  const float3 high = (-0.042552853F * x - 0.0087132315F) * x - 0.070806846F;
  const float3 power = ((high * x + 0.55463742F) * x + 1.6666525F) * x + 1; // linear ^ (1 / 2.4)
  return linear <= 0.0031308F ? linear * 12.92F : power * 1.055F - 0.055F;
}

HELPER float4 decodeFloats(ulong image, uint4 channels) {
  switch (FIELD(image, channelType)) {
  case CLK_UNORM_INT8:
  case CLK_UNORM_INT16: {
    const float4 values = convert_float4(as_int4(channels)) / (int)highestUnsigned(image);
    return isSrgb(image) ? (float4)(linearFromSrgb(values.xyz), values.w) : values;
  }
  case CLK_SNORM_INT8:
  case CLK_SNORM_INT16:
    return fmax(convert_float4(signExtended(image, channels)) / highestSigned(image), -1.0F);
  case CLK_HALF_FLOAT: return __builtin_convertvector(AS(half4, convert_ushort4(channels)), float4);
  default: return as_float4(channels);
  }
}

HELPER uint4 encodeNormalized(float4 values, float lowest, int scale) {
  const float4 inRange = clamp(isnan(values) ? 0 : values, lowest, 1.0F);
  return as_uint4(convert_int4_rte(inRange * scale));
}

HELPER uint4 encodeFloats(ulong image, float4 values) {
  if (isSrgb(image))
    values.xyz = srgbFromLinear(values.xyz);
  switch (FIELD(image, channelType)) {
  case CLK_UNORM_INT8:
  case CLK_UNORM_INT16: return encodeNormalized(values, 0, highestUnsigned(image));
  case CLK_SNORM_INT8:
  case CLK_SNORM_INT16: return encodeNormalized(values, -1, highestSigned(image));
  case CLK_HALF_FLOAT: return convert_uint4(AS(ushort4, __builtin_convertvector(values, half4)));
  default: return as_uint4(values);
  }
}
