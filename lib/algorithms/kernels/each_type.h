/* Includes TEMPLATE for each type T. It undefines T and SUFFIX. */
#include "lib/algorithms/kernels/common.h"

#define REAL 0

#define T int32_t
#define SUFFIX i32
#include TEMPLATE

#define T uint32_t
#define SUFFIX u32
#include TEMPLATE

#define T int64_t
#define SUFFIX i64
#include TEMPLATE

#define T uint64_t
#define SUFFIX u64
#include TEMPLATE

#undef REAL
#define REAL 1

#define T float
#define SUFFIX f32
#include TEMPLATE

#define T double
#define SUFFIX f64
#include TEMPLATE
