// Includes TEMPLATE for each width of each element type S whose kind is in TYPES.
#include "kernels/builtins/generic.h"

#if (TYPES) & INTEGERS
#define S char
#include "kernels/builtins/each_width.h"
#undef S
#define S uchar
#include "kernels/builtins/each_width.h"
#undef S
#define S short
#include "kernels/builtins/each_width.h"
#undef S
#define S ushort
#include "kernels/builtins/each_width.h"
#undef S
#define S int
#include "kernels/builtins/each_width.h"
#undef S
#define S uint
#include "kernels/builtins/each_width.h"
#undef S
#define S long
#include "kernels/builtins/each_width.h"
#undef S
#define S ulong
#include "kernels/builtins/each_width.h"
#undef S
#endif

#if (TYPES) & HALF
#define S half
#include "kernels/builtins/each_width.h"
#undef S
#endif

#if (TYPES) & FLOATS
#define S float
#include "kernels/builtins/each_width.h"
#undef S
#define S double
#include "kernels/builtins/each_width.h"
#undef S
#endif
