// There are no files. Both streams are the kernel's output.
#pragma once

#include <stddef.h>

typedef struct __Stream FILE;
#define stdout ((FILE*)0)
#define stderr ((FILE*)0)

__BEGIN_C
int printf(const char*, ...);
__END_C
#define fprintf(stream, ...) printf(__VA_ARGS__)
__LIBRARY_INLINE int puts(const char* __text) { return printf("%s\n", __text); }
__LIBRARY_INLINE int putchar(int __letter) { return printf("%c", __letter); }
__LIBRARY_INLINE int fflush(FILE* __stream) { return 0; }
