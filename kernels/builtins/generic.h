// The vocabulary for writing a built-in once for every type and width.
//
// A source file names itself as TEMPLATE and includes each_type.h, which includes it again for each
// element type S and each WIDTH. The names below then describe the type at hand.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static __attribute__((overloadable, always_inline, unused))

#define JOIN(a, b) JOIN_TOKENS(a, b)
#define JOIN_TOKENS(a, b) a##b
#define JOIN3(a, b, c) JOIN(JOIN(a, b), c)

// The kinds of element type. TYPES is a set of them.
#define SIGNED 1
#define UNSIGNED 2
#define FLOATS 4
#define INTEGERS (SIGNED | UNSIGNED)
// In TYPES, FLOATS stands for float and double, and this for half. Its KIND is FLOATS too.
#define HALF 8

// clang-format off
//                     kind      bits signed unsigned wider   lowest     highest    digits
#define TRAITS_char    SIGNED,   8,   char,  uchar,   short,  CHAR_MIN,  CHAR_MAX,  7
#define TRAITS_uchar   UNSIGNED, 8,   char,  uchar,   ushort, 0,         UCHAR_MAX, 8
#define TRAITS_short   SIGNED,   16,  short, ushort,  int,    SHRT_MIN,  SHRT_MAX,  15
#define TRAITS_ushort  UNSIGNED, 16,  short, ushort,  uint,   0,         USHRT_MAX, 16
#define TRAITS_int     SIGNED,   32,  int,   uint,    long,   INT_MIN,   INT_MAX,   31
#define TRAITS_uint    UNSIGNED, 32,  int,   uint,    ulong,  0,         UINT_MAX,  32
#define TRAITS_long    SIGNED,   64,  long,  ulong,   void,   LONG_MIN,  LONG_MAX,  63
#define TRAITS_ulong   UNSIGNED, 64,  long,  ulong,   void,   0,         ULONG_MAX, 64
#define TRAITS_half    FLOATS,   16,  short, ushort,  float,  -HALF_MAX, HALF_MAX,  11
#define TRAITS_float   FLOATS,   32,  int,   uint,    double, -FLT_MAX,  FLT_MAX,   24
#define TRAITS_double  FLOATS,   64,  long,  ulong,   void,   -DBL_MAX,  DBL_MAX,   53
// clang-format on

#define TRAIT(column, type) TRAIT_IN_ROW(column, JOIN(TRAITS_, type))
#define TRAIT_IN_ROW(column, row) column(row)
#define COLUMN_0(a, b, c, d, e, f, g, h) a
#define COLUMN_1(a, b, c, d, e, f, g, h) b
#define COLUMN_2(a, b, c, d, e, f, g, h) c
#define COLUMN_3(a, b, c, d, e, f, g, h) d
#define COLUMN_4(a, b, c, d, e, f, g, h) e
#define COLUMN_5(a, b, c, d, e, f, g, h) f
#define COLUMN_6(a, b, c, d, e, f, g, h) g
#define COLUMN_7(a, b, c, d, e, f, g, h) h

#define KIND_OF(type) TRAIT(COLUMN_0, type)
#define BITS_OF(type) TRAIT(COLUMN_1, type)
#define SIGNED_OF(type) TRAIT(COLUMN_2, type)
#define UNSIGNED_OF(type) TRAIT(COLUMN_3, type)
#define WIDER_OF(type) TRAIT(COLUMN_4, type)
#define LOWEST_OF(type) TRAIT(COLUMN_5, type)
#define HIGHEST_OF(type) TRAIT(COLUMN_6, type)
#define DIGITS_OF(type) TRAIT(COLUMN_7, type)

#define KIND KIND_OF(S)
#define BITS BITS_OF(S)

/// WIDTH elements of `type`.
#define VECTOR(type) JOIN(type, JOIN(SUFFIX_, WIDTH))
#define SUFFIX_1
#define SUFFIX_2 2
#define SUFFIX_3 3
#define SUFFIX_4 4
#define SUFFIX_8 8
#define SUFFIX_16 16

// The spec's gentype, igentype and ugentype. An I also holds the result of comparing two Ts, which
// is 1 for scalars and -1 for vectors: combine such results with & | ! and use them through ?:.
#define T VECTOR(S)
#define I VECTOR(SIGNED_OF(S))
#define U VECTOR(UNSIGNED_OF(S))

/// The bits of `x` as another type. CAST(type, x), in each_width.h, converts the values instead.
#define AS(type, x) __builtin_astype((x), type)

/// A constant of type S that differs between float and double.
#define BY_PRECISION(ifFloat, ifDouble) ((S)(BITS == 32 ? (ifFloat) : (ifDouble)))

/// f(0, ...), f(1, ...) and so on, for each element.
#define EACH_ELEMENT(f, ...) JOIN(ELEMENTS_, WIDTH)(f, __VA_ARGS__)
#define ELEMENTS_1(f, ...) f(0, __VA_ARGS__)
#define ELEMENTS_2(f, ...) ELEMENTS_1(f, __VA_ARGS__), f(1, __VA_ARGS__)
#define ELEMENTS_3(f, ...) ELEMENTS_2(f, __VA_ARGS__), f(2, __VA_ARGS__)
#define ELEMENTS_4(f, ...) FOUR_ELEMENTS(f, 0, __VA_ARGS__)
#define ELEMENTS_8(f, ...) ELEMENTS_4(f, __VA_ARGS__), FOUR_ELEMENTS(f, 4, __VA_ARGS__)
#define ELEMENTS_16(f, ...)                                                                        \
  ELEMENTS_8(f, __VA_ARGS__), FOUR_ELEMENTS(f, 8, __VA_ARGS__), FOUR_ELEMENTS(f, 12, __VA_ARGS__)
#define FOUR_ELEMENTS(f, i, ...)                                                                   \
  f(i, __VA_ARGS__), f(i + 1, __VA_ARGS__), f(i + 2, __VA_ARGS__), f(i + 3, __VA_ARGS__)

/// A T made by applying a scalar function to each element.
#define MAP1(function, x) ((T)(EACH_ELEMENT(APPLY1, function, x)))
#define MAP2(function, x, y) ((T)(EACH_ELEMENT(APPLY2, function, x, y)))
#define APPLY1(i, function, x) (S) function(ELEMENT(x, i))
#define APPLY2(i, function, x, y) (S) function(ELEMENT(x, i), ELEMENT(y, i))

// define(space) for each address space that a pointer argument may have.
#ifdef __opencl_c_generic_address_space
#define EACH_SHARED_SPACE(define) define(generic)
#define EACH_WRITABLE_SPACE(define) define(generic)
#define EACH_READABLE_SPACE(define) define(generic)
#else
#define EACH_SHARED_SPACE(define) define(global) define(local)
#define EACH_WRITABLE_SPACE(define) EACH_SHARED_SPACE(define) define(private)
#define EACH_READABLE_SPACE(define) EACH_WRITABLE_SPACE(define) define(constant)
#endif
