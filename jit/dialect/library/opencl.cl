/* OpenCL C's built-in functions, on scalars unless they mix lanes. Section numbers are those of
 * the OpenCL 1.2 specification. Compiled with no headers, so these are the only declarations. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define BUILTIN __attribute__((overloadable))

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#include "jit/dialect/library/opencl_integer.h"
#include "jit/dialect/library/opencl_work_item.h"

#include "jit/dialect/library/opencl_groups.h"
#include "jit/dialect/library/opencl_memory.h"

#define REAL_BITS 32
#include "jit/dialect/library/opencl_real.h"
#undef REAL_BITS
#define REAL_BITS 64
#include "jit/dialect/library/opencl_real.h"

#include "jit/dialect/library/opencl_half.h"
