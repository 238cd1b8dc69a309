/* What the compiler tells the runtime about kernels. Everything here is owned, from malloc. */
#ifndef KILN_COMMON_KERNEL_INFO_H
#define KILN_COMMON_KERNEL_INFO_H

#include "common/bytes.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    KILN_PARAM_VALUE,   /* a scalar, a vector, or the contents of a byval parameter */
    KILN_PARAM_POINTER, /* to global memory */
    KILN_PARAM_LOCAL,   /* local memory sized at launch */
} kiln_param_kind;

/* A launch packs its arguments, in order and naturally aligned, into one block that is itself
 * aligned to KILN_BLOCK_ALIGN. A local parameter's slot is a uint64_t: the offset of its memory,
 * a multiple of KILN_BLOCK_ALIGN, from the start of the local memory sized at launch. */
enum { KILN_BLOCK_ALIGN = 128 };

typedef struct {
    char *name; /* "" if unknown */
    kiln_param_kind kind;
    uint32_t offset, bytes;
    bool constant; /* the source asks for its value to be compiled in */
    /* For a struct with padding or pointers, which never are: 1 for each byte of those, or 0. */
    kiln_bytes gaps;
} kiln_param;

enum {
    KILN_USES_GROUP = 1 << 0, /* can see its group: local or group ids and sizes, or the next two */
    KILN_USES_BARRIER = 1 << 1,
    KILN_USES_LOCAL = 1 << 2,
    KILN_USES_DOUBLE = 1 << 3,
    KILN_USES_WARP = 1 << 4, /* CUDA's, and so sub-groups of KILN_WARP or more */
    KILN_USES_PRINT = 1 << 8,
    KILN_USES_ASSERT = 1 << 9,
    KILN_USES_REPORT = KILN_USES_PRINT | KILN_USES_ASSERT, /* see report.h */
};

enum { KILN_WARP = 32 }; /* CUDA's warp, on every device */

/* True of a kernel on every target. */
typedef struct {
    char *name;
    kiln_param *params;
    uint32_t param_count;
    uint32_t arg_bytes;
    uint32_t uses;
    uint32_t required_local[3]; /* reqd_work_group_size, or zeros */
    uint64_t local_bytes;       /* static local memory */
    kiln_bytes texts;           /* for its reports: strings, each with its NUL */
    char *warp_use;             /* for messages: what makes it need warps, such as a function */
} kiln_kernel_info;

/* True of a kernel as compiled for one architecture and variant. */
typedef struct {
    char *name;
    char *symbol;           /* its name in the code */
    uint64_t local_bytes;   /* static local memory as laid out; the rest follows it */
    uint64_t private_bytes; /* GPU: per work-item. CPU: per vector of work-items. */
    uint32_t vector_width;  /* CPU: work-items in a vector */
    uint32_t row_dimension; /* CPU: it trades places with dimension 0 in the range, and in tile */
    uint32_t tile[3];       /* a good group size, for a kernel that cannot see its group */
} kiln_entry;

#endif
