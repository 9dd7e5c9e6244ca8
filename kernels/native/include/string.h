#pragma once

#include <stddef.h>

__BEGIN_C
void* memcpy(void*, const void*, size_t);
void* memmove(void*, const void*, size_t);
void* memset(void*, int, size_t);
__END_C

__LIBRARY_INLINE int memcmp(const void* __a, const void* __b, size_t __size) {
  const unsigned char *__x = (const unsigned char*)__a, *__y = (const unsigned char*)__b;
  for (; __size > 0; --__size, ++__x, ++__y)
    if (*__x != *__y)
      return *__x - *__y;
  return 0;
}

__LIBRARY_INLINE size_t strlen(const char* __text) {
  size_t __length = 0;
  while (__text[__length] != 0)
    ++__length;
  return __length;
}
