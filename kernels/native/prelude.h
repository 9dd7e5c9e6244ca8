// Precedes every C or C++ source that is compiled for the device.
#pragma clang system_header

#ifdef __cplusplus
#define __BEGIN_C extern "C" {
#define __END_C }
#else
#define __BEGIN_C
#define __END_C
#endif
// Without lines of its own, a function takes that of its call, as built-ins do.
#define __LIBRARY_INLINE __attribute__((nodebug, unused)) static inline

// The few of Kalray's intrinsics that are ordinary arithmetic. After `w` for floats or `d` for
// doubles, `p`, `q` and `o` stand for two, four and eight of them.
#define __builtin_kvx_fmaxw __builtin_fmaxf
#define __builtin_kvx_fminw __builtin_fminf
#define __builtin_kvx_fmaxd __builtin_fmax
#define __builtin_kvx_fmind __builtin_fmin
#define __builtin_kvx_fmaxwp __builtin_elementwise_max
#define __builtin_kvx_fminwp __builtin_elementwise_min
#define __builtin_kvx_fmaxwq __builtin_elementwise_max
#define __builtin_kvx_fminwq __builtin_elementwise_min
#define __builtin_kvx_fmaxwo __builtin_elementwise_max
#define __builtin_kvx_fminwo __builtin_elementwise_min
#define __builtin_kvx_fmaxdp __builtin_elementwise_max
#define __builtin_kvx_fmindp __builtin_elementwise_min
#define __builtin_kvx_fmaxdq __builtin_elementwise_max
#define __builtin_kvx_fmindq __builtin_elementwise_min

// (integers, bits after the binary point, rounding)
#define __builtin_kvx_floatw(x, shift, mode) ((float)(int)(x) * __kvx_scale(shift, mode))
#define __builtin_kvx_floatwp(...) __kvx_to_floats(2, __VA_ARGS__)
#define __builtin_kvx_floatwq(...) __kvx_to_floats(4, __VA_ARGS__)
#define __builtin_kvx_floatwo(...) __kvx_to_floats(8, __VA_ARGS__)
#define __kvx_to_floats(count, x, shift, mode)                                                     \
  (__builtin_convertvector(x, float __attribute__((vector_size(4 * count)))) *                     \
   __kvx_scale(shift, mode))

__LIBRARY_INLINE float __kvx_scale(int __shift, const char* __mode)
    __attribute__((diagnose_if(__mode[0] != 0 && (__mode[1] != 'r' || __mode[2] != 'n'),
                               "mppasim has this intrinsic only with the rounding \".rn\"",
                               "error"))) {
  return 1.0F / (float)(1UL << __shift);
}
