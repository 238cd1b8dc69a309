/* Just enough for the kernels of this folder to read as C, with Kiln's built-ins. */
#include <kiln.h>
#include <kiln/numbers.h>
#include <kiln/vector.h>
#include <tgmath.h>

#define __kernel KILN_KERNEL
#define __global
#define __local KILN_LOCAL_PARAM

typedef unsigned char uchar;
typedef unsigned uint;
typedef kiln_float4 float4;

#define get_global_id kiln_global_id
#define get_global_size kiln_global_size
#define get_local_id kiln_local_id
#define get_local_size kiln_local_size
#define get_group_id kiln_group_id
#define barrier(fence) kiln_barrier()
#define atomic_add kiln_atomic_add
#define atomic_inc(pointer) kiln_atomic_add(pointer, 1)
#define clamp kiln_clamp
#define mul_hi kiln_mul_hi

float rsqrtf(float x);
#undef rsqrt
#define rsqrt rsqrtf
